"""A stock KerasTuner search of `sign_cnn`, with one value fixed and one narrowed."""

import argparse
import tempfile

import keras_tuner

import keras_signclf as ksc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data")
parser.add_argument("--labels", help="finds the label in a file's name")
parser.add_argument("--epochs", type=int, default=40)
parser.add_argument("--max-trials", type=int, default=10)
options = parser.parse_args()

train_ds, val_ds = ksc.data.image_dataset(options.data, labels=options.labels, validation=0.2)
hp = keras_tuner.HyperParameters()
hp.Fixed("third_block", False)
hp.Choice("batch_size", [16, 32])

with tempfile.TemporaryDirectory() as directory:
    tuner = keras_tuner.RandomSearch(
        ksc.tuning.HyperModel(ksc.models.sign_cnn, train_ds.class_names),
        objective="val_accuracy",
        max_trials=options.max_trials,
        hyperparameters=hp,
        directory=directory,
    )
    tuner.search(train_ds, validation_data=val_ds, epochs=options.epochs, verbose=0)
    print("Best values:", tuner.get_best_hyperparameters()[0].values)
