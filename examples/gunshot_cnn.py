"""The gunshot tutorial's CNN, trained with plain Keras on a folder of class folders."""

import argparse

import keras_signclf as ksc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data")
parser.add_argument("--epochs", type=int, default=20)
options = parser.parse_args()

train_ds, val_ds = ksc.data.audio_dataset(options.data, validation=0.2, augment=True)
model = ksc.models.audio_cnn(train_ds.class_names)
model.fit(train_ds, epochs=options.epochs, verbose=2)

_, accuracy = model.evaluate(val_ds, verbose=0)
print(f"Validation accuracy: {accuracy:.1%}")
print(ksc.predict(model, val_ds.file_paths[0])[0])
