"""`LogSpectrogram`, `LRN` and the `audio_cnn` training step beside their peers."""

import keras
import numpy as np
import tensorflow as tf
from measuring import milliseconds, print_table
from scipy import signal

import keras_signclf as ksc

random = np.random.default_rng(0)


def graph(function, x):
    traced, x = tf.function(function), tf.constant(x)
    return lambda: traced(x).numpy()


def compare(title, ours, peers, repeats=40):
    own, *others = milliseconds(ours, *peers.values(), repeats=repeats)
    for name, time in zip(peers, others, strict=True):
        yield title, f"{own:.1f}", name, f"{time:.1f}", f"{time / own:.1f}x"


def spectrograms(num_clips, rate, window_ms):
    """Clips of a second, with a frame every 10 ms."""
    import kapre

    x = random.normal(0, 0.1, (num_clips, rate)).astype("f")
    size, step = round(rate * window_ms / 1000), rate // 100
    stft, magnitude = kapre.STFT(size, size, step), kapre.Magnitude()
    stock = keras.layers.STFTSpectrogram("log", size, step)
    peers = {
        "kapre": graph(lambda x: tf.math.log(magnitude(stft(x)) ** 2 + 1e-10), x[..., None]),
        "Keras": graph(stock, x[..., None]),
        "SciPy": lambda: np.log(
            signal.spectrogram(x, rate, "hann", size, size - step, detrend=False)[2] + 1e-10
        ),
    }
    ours = graph(ksc.layers.LogSpectrogram(rate, window_ms), x)
    return compare(f"LogSpectrogram {x.shape}, {window_ms} ms", ours, peers)


def tf_lrn(x, bias=2.0):
    return tf.nn.local_response_normalization(x, 5, bias, 1e-3, 0.75)


def lrn(shape):
    def with_gradient(function):
        return lambda x: tf.gradients(function(x), x, x)[0]

    x = random.normal(size=shape).astype("f")
    ours, theirs = (graph(with_gradient(f), x) for f in (ksc.layers.LRN(), tf_lrn))
    return compare(f"LRN and its gradient {shape}", ours, {"tf.nn.lrn": theirs})


def training_step():
    def swap(layer):
        if isinstance(layer, ksc.layers.LRN):
            return keras.layers.Lambda(tf_lrn, arguments={"bias": layer.bias})
        return type(layer).from_config(layer.get_config())

    ours = ksc.models.audio_cnn()
    batch = random.normal(0, 0.1, (32, 30000)).astype("f"), np.arange(32) % 6

    def step_with(optimizer):
        model = keras.models.clone_model(ours, clone_function=swap)
        model.compile(optimizer, ours.loss, metrics=["accuracy"])
        return lambda: model.train_on_batch(*batch)

    peers = {
        "with tf.nn.lrn and Keras's Adam": step_with("adam"),
        "with tf.nn.lrn and our Adam": step_with(type(ours.optimizer)()),
    }
    return compare("audio_cnn step", lambda: ours.train_on_batch(*batch), peers, repeats=12)


if __name__ == "__main__":
    sizes = (32, 30000, 20), (32, 16000, 25), (32, 32000, 25), (32, 44100, 25), (4, 16000, 20)
    rows = [row for size in sizes for row in spectrograms(*size)]
    rows += [*lrn((32, 101, 33, 32)), *lrn((8, 55, 55, 96)), *training_step()]
    print_table(("What", "Ours, ms", "Peer", "Peer, ms", "Speed-up"), rows)
