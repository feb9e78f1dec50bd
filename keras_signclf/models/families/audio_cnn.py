"""The gunshot tutorial's network. `docs/reference-models.md` credits it."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import layers

from ...kinds.sound.augmentation import move_in_time
from ...kinds.sound.input import AudioInput
from ...layers import LRN, LogSpectrogram
from ...layers.adam import Adam
from ..assembly import Classes, assemble, output_layer
from ..family import Range, Recipe, register_family
from ..parts import FROZEN


@register_family(
    kind=AudioInput.kind,
    recipe=Recipe(num_steps=400, epoch_range=(3, 30), augment=move_in_time),
    search={
        "learning_rate": Range(1e-4, 3e-3),
        "filters": ([8, 16, 32], [16, 32], [16, 32, 64]),
        "hidden_units": ([64, 128, 384], [64, 192]),
    },
)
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

    Args:
        classes: Their number, or their names in the order of the outputs.
        sampling_rate: Of the input, in hertz.
        duration: Of the input, in seconds.
        window_ms: The length of the spectrogram's frames, in milliseconds.
        step_ms: From one frame's start to the next, in milliseconds.
        eps: The floor of the power density.
        filters: Of each of the three convolutions.
        hidden_units: Of each dense layer before the output.
        dropout: The share of the last features that is dropped in training.
        learning_rate: Adam's.

    Returns:
        A compiled model from samples in -1..1, (batch, sampling_rate * duration), to probabilities,
        (batch, classes).

    Raises:
        InputError: If there are fewer than two classes, or a size is out of range.

    Examples:
        >>> ksc.models.audio_cnn().count_params()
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
