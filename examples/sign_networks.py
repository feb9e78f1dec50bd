"""The sign tutorial's MLP and CNN, trained with plain Keras on class folders, a CSV or an .h5."""

import argparse

import keras_signclf as ksc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data")
parser.add_argument("--labels", help="finds the label in a file's name")
parser.add_argument("--epochs", type=int, default=100)
options = parser.parse_args()

train_ds, val_ds = ksc.data.image_dataset(options.data, labels=options.labels, validation=0.2)
for factory in (ksc.models.sign_mlp, ksc.models.sign_cnn):
    model = factory(train_ds.class_names)
    history = model.fit(train_ds, epochs=options.epochs, verbose=0).history
    _, accuracy = model.evaluate(val_ds, verbose=0)
    print(f"{model.name}: training {history['accuracy'][-1]:.1%}, validation {accuracy:.1%}")
