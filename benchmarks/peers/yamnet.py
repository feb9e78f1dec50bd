"""TensorFlow's transfer-learning recipe for sounds: YAMNet's mean embedding and a dense layer."""

import os
import pickle
from pathlib import Path

import keras
import numpy as np
import soundfile
import soxr
from ai_edge_litert.interpreter import Interpreter
from command import run

RATE, WINDOW, HOP, WIDTH = 16000, 15600, 7680, 1024
FILE = "yamnet_audio_classifier_with_metadata.tflite"


def embeddings(paths):
    weights = Path(os.environ["SIGNCLF_WEIGHTS"], FILE)
    network = Interpreter(str(weights), experimental_preserve_all_tensors=True)
    network.allocate_tensors()
    source = network.get_input_details()[0]["index"]
    pooled = next(
        tensor
        for tensor in network.get_tensor_details()
        if tensor["shape"].tolist() == [1, 1, 1, WIDTH] and "mean" in tensor["name"].lower()
    )
    scale, zero = pooled["quantization"]

    def embed(window):
        network.set_tensor(source, window)
        network.invoke()
        return (network.get_tensor(pooled["index"]).ravel().astype("f") - zero) * (scale or 1)

    rows = []
    for path in paths:
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
        samples = soxr.resample(samples.mean(axis=1), rate, RATE)
        samples = np.pad(samples / (abs(samples).max() + 1e-9), (0, max(0, WINDOW - len(samples))))
        starts = range(0, len(samples) - WINDOW + 1, HOP)
        rows.append(np.mean([embed(samples[start : start + WINDOW]) for start in starts], axis=0))
    return np.array(rows, np.float32)


def head(num_classes):
    layers = [keras.layers.Dense(512, "relu"), keras.layers.Dense(num_classes, "softmax")]
    return keras.Sequential([keras.Input((WIDTH,)), *layers])


def train(model_path, paths, labels, seed):
    keras.utils.set_random_seed(seed)
    names, numbers = np.unique(labels, return_inverse=True)
    model = head(len(names))
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(embeddings(paths), numbers, batch_size=32, epochs=50, verbose=0)
    Path(model_path).write_bytes(pickle.dumps((names, model.get_weights())))


def predict(model_path, paths):
    names, weights = pickle.loads(Path(model_path).read_bytes())
    model = head(len(names))
    model.set_weights(weights)
    return names[model.predict(embeddings(paths), verbose=0).argmax(axis=1)].tolist()


if __name__ == "__main__":
    run(train, predict)
