"""The three networks of the two tutorials. `docs/reference-models.md` credits them."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import layers

from ..kinds.inputs import AudioInput, ImageInput
from ..layers import LRN, LogSpectrogram, Normalize255
from ..layers.adam import Adam
from .assembly import FROZEN, Classes, assemble, output_layer


def audio_cnn(
    classes: Classes = 6,
    *,
    sampling_rate: int = 30000,
    duration: float = 1.0,
    window_ms: float = 20,
    step_ms: float = 10,
    eps: float = 1e-10,
    filters: Sequence[int] = (16, 32, 64),
    hidden_units: Sequence[int] = (384, 192),
    dropout: float = 0.05,
    learning_rate: float = 1e-3,
) -> keras.Model:
    """The gunshot tutorial's CNN, with LRN, on a log spectrogram scaled to 0..1.

    >>> audio_cnn().count_params()
    21416134
    """

    def initializers() -> dict[str, Any]:
        names = ("kernel_initializer", "bias_initializer")
        return {name: keras.initializers.TruncatedNormal(stddev=0.05) for name in names}

    def convolution(width: int, size: int, strides: int = 1) -> keras.Layer:
        return layers.Conv2D(width, size, strides, "same", activation="relu", **initializers())

    spec = AudioInput.lasting(sampling_rate, duration)
    inputs = keras.Input(spec.shape, name="samples")
    x = LogSpectrogram(
        sampling_rate, window_ms, step_ms, eps, normalize=True, expand_dims=True, name=FROZEN
    )(inputs)
    x = layers.Permute((2, 1, 3))(x)
    x = LRN(bias=2.5)(convolution(filters[0], 11, strides=3)(x))
    x = LRN()(convolution(filters[1], 5)(x))
    x = convolution(filters[2], 3)(x)
    x = LRN()(layers.MaxPooling2D(3, 2, "same")(x))
    x = layers.Flatten()(x)
    for units in hidden_units:
        x = layers.Dense(units, "relu", **initializers())(x)
    logits = output_layer(x, classes, dropout, **initializers())
    return assemble(inputs, logits, classes, spec, Adam(learning_rate), "audio_cnn")


def sign_mlp(
    classes: Classes = 6,
    *,
    image_size: int = 64,
    hidden_units: Sequence[int] = (25, 12),
    dropout: float = 0.0,
    learning_rate: float = 1e-4,
) -> keras.Model:
    """The sign tutorial's dense network. `dropout` follows the first dense layer.

    >>> sign_mlp().count_params()
    307615
    """
    spec = ImageInput.square(image_size)
    inputs = keras.Input(spec.shape, name="pixels")
    x = layers.Flatten()(Normalize255()(inputs))
    for depth, units in enumerate(hidden_units):
        x = layers.Dense(units, "relu")(x)
        if dropout and depth == 0:
            x = layers.Dropout(dropout)(x)
    optimizer = keras.optimizers.Adam(learning_rate)
    return assemble(inputs, output_layer(x, classes), classes, spec, optimizer, "sign_mlp")


def sign_cnn(
    classes: Classes = 6,
    *,
    image_size: int = 64,
    filters: Sequence[int] = (8, 16),
    third_block: bool = False,
    hidden_units: int = 0,
    dropout: float = 0.0,
    learning_rate: float = 9e-3,
) -> keras.Model:
    """The sign tutorial's CNN.

    `third_block` adds a 2x2 convolution with twice the second one's filters and a pool of 2.
    `hidden_units` adds a dense layer before the output.

    >>> sign_cnn().count_params()
    1310
    """
    spec = ImageInput.square(image_size)
    inputs = keras.Input(spec.shape, name="pixels")
    x = Normalize255()(inputs)
    blocks = [(filters[0], 4, 8), (filters[1], 2, 4)]
    if third_block:
        blocks.append((2 * filters[1], 2, 2))
    for width, size, pool in blocks:
        x = layers.Conv2D(width, size, padding="same", activation="relu")(x)
        x = layers.MaxPooling2D(pool, padding="same")(x)
    x = layers.Flatten()(x)
    if hidden_units:
        x = layers.Dense(hidden_units, "relu")(x)
    logits = output_layer(x, classes, dropout)
    optimizer = keras.optimizers.Adam(learning_rate)
    return assemble(inputs, logits, classes, spec, optimizer, "sign_cnn")
