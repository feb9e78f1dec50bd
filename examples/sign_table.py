"""The sign tutorial's eight experiments, each with its spread over seeds."""

import argparse

import keras
import numpy as np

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
    # Many steps in one call: these networks are so small that Python would take most of the time.
    model.compile(model.optimizer, model.loss, metrics=["accuracy"], steps_per_execution=64)
    model.fit(pixels, labels, batch_size=batch_size, epochs=options.epochs or epochs, verbose=0)
    test = ksc.evaluate(model, options.test, labels=options.labels, verbose=False)
    return model.evaluate(pixels, labels, verbose=0)[1], test.accuracy


for row in ROWS:
    scores = 100 * np.array([accuracies(*row, seed) for seed in range(options.seeds)])
    train, test = (f"{s.mean():.1f} ({s.min():.1f}-{s.max():.1f})" for s in scores.T)
    print(row[0].__name__, *row[1:], f"training {train}, test {test}", flush=True)
