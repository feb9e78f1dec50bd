"""The layers inside a network of your own, which `classifier` connects to every verb."""

import argparse

import keras

import keras_signclf as ksc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", help="class folders of sounds")
parser.add_argument("--epochs", type=int, default=30)
options = parser.parse_args()

network = keras.Sequential(
    [
        keras.Input((16000,)),
        ksc.layers.LogSpectrogram(16000, num_mel_bins=40, normalize=True, expand_dims=True),
        keras.layers.Conv2D(16, 5, strides=2, activation="relu"),
        ksc.layers.LRN(depth_radius=2),
        keras.layers.Conv2D(32, 3, strides=2, activation="relu"),
        keras.layers.GlobalMaxPooling2D(),
    ]
)
classes = list(ksc.inspect(options.data).classes)
model = ksc.models.classifier(network, classes, sampling_rate=16000, learning_rate=0.01)
ksc.train(options.data, model=model, epochs=options.epochs)
print(model.results)
