"""A search of the gunshot CNN's settings. Run it again with the same directory to resume."""

import argparse

import keras_signclf as ksc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data")
parser.add_argument("directory", help="where the trials and the model go")
parser.add_argument("--epochs", type=int)
parser.add_argument("--max-trials", type=int, default=10)
options = parser.parse_args()

model = ksc.tune(
    options.data,
    model="audio_cnn",
    epochs=options.epochs,
    max_trials=options.max_trials,
    directory=options.directory,
    output=f"{options.directory}/gunshots.keras",
)
print(model.results)
