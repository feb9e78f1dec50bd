"""The sign tutorial's eight experiments, each with its spread over seeds."""

import argparse

import keras
import numpy as np
import tensorflow as tf

import keras_signclf as ksc

# The factory, its options, the learning rate, the batch size and the epochs.
ROWS = [
    (ksc.models.sign_mlp, {}, 0.0001, 32, 1500),
    (ksc.models.sign_mlp, {}, 0.001, 64, 1000),
    (ksc.models.sign_mlp, {}, 0.001, 128, 1000),
    (ksc.models.sign_mlp, {"dropout": 0.2}, 0.001, 64, 1000),
    (ksc.models.sign_cnn, {}, 0.009, 64, 100),
    (ksc.models.sign_cnn, {}, 0.01, 64, 100),
    (ksc.models.sign_cnn, {"hidden_units": 16}, 0.01, 64, 100),
    (ksc.models.sign_cnn, {"third_block": True}, 0.01, 64, 100),
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("training")
parser.add_argument("test")
parser.add_argument("--labels", help="finds the label in a file's name")
parser.add_argument("--seeds", type=int, default=3)
parser.add_argument("--epochs", type=int, help="in place of each row's own, for a quick look")
options = parser.parse_args()

train_ds = ksc.data.image_dataset(options.training, labels=options.labels, batch_size=100_000)
pixels, labels = next(iter(train_ds))


def accuracies(factory, settings, learning_rate, batch_size, epochs, seed):
    keras.utils.set_random_seed(seed)
    model = factory(train_ds.class_names, learning_rate=learning_rate, **settings)
    # These networks are so small that Keras's work around each step and epoch would take most of
    # the time. So all epochs are one pass over a repeated dataset, with many steps to a call.
    xla = factory is ksc.models.sign_mlp
    model.compile(
        model.optimizer, model.loss, metrics=["accuracy"], steps_per_execution=500, jit_compile=xla
    )
    order = tf.data.Dataset.range(len(labels)).shuffle(len(labels)).batch(batch_size)
    batches = order.map(lambda rows: (tf.gather(pixels, rows), tf.gather(labels, rows)))
    model.fit(batches.repeat(options.epochs or epochs).prefetch(4), shuffle=False, verbose=0)
    test = ksc.evaluate(model, options.test, labels=options.labels, verbose=False)
    return np.mean(np.argmax(model(pixels), axis=1) == labels), test.accuracy


for row in ROWS:
    scores = 100 * np.array([accuracies(*row, seed) for seed in range(options.seeds)])
    train, test = (f"{s.mean():.1f} ({s.min():.1f}-{s.max():.1f})" for s in scores.T)
    print(row[0].__name__, *row[1:], f"training {train}, test {test}", flush=True)
