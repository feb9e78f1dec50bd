"""The small steps around the sound networks. A `level` is a natural-log spectrogram."""

from typing import Any

import keras
import numpy as np
from keras import ops

from ..kinds.sound.levels import NEPERS_PER_DECIBEL
from .backend import Float32Layer, Shape, Tensor, register


@register
class PeakNormalize(Float32Layer):
    """Scales each clip, (batch, samples), to a peak of 1, so that loudness does not matter."""

    def call(self, samples: Tensor) -> Tensor:
        return samples / ops.maximum(ops.max(ops.abs(samples), axis=1, keepdims=True), 1e-9)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape


@register
class DynamicRange(Float32Layer):
    """Raises all of a level that lies more than `decibels` below its clip's peak."""

    def __init__(self, decibels: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.decibels = decibels

    def call(self, level: Tensor) -> Tensor:
        return ops.maximum(level, _peak(level) - self.decibels * NEPERS_PER_DECIBEL)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"decibels": self.decibels}


@register
class CenterInTime(Float32Layer):
    """Rolls a level's frames so that the sound is in the middle, wherever it began."""

    def call(self, level: Tensor) -> Tensor:
        _, length, num_bands = level.shape
        power = _frame_power(level)
        times = np.arange(length, dtype="float32")
        middle = ops.sum(power * times, axis=1, keepdims=True) / ops.sum(power, 1, keepdims=True)
        # The odd fraction keeps evenly spread sound away from a rounding edge.
        frames = ops.floor(middle - length / 2 + 0.73) + times
        frames = ops.cast(frames - length * ops.floor((frames + 0.5) / length), "int32")
        starts = ops.expand_dims(ops.arange(ops.shape(level)[0], dtype="int32") * length, 1)
        return ops.take(ops.reshape(level, (-1, num_bands)), starts + frames, axis=0)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape


@register
class AsPicture(Float32Layer):
    """Draws a level in grey, (batch, 2 * bands, 2 * time, 3), from black `decibels` below its peak.

    At twice the size, a single click or harmonic outlasts the first strides of a picture network.
    `audio_combined` has it in files of formats 1 and 2.
    """

    def __init__(self, decibels: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.decibels = decibels

    def call(self, level: Tensor) -> Tensor:
        grey = 255 + (level - _peak(level)) * (255 / (self.decibels * NEPERS_PER_DECIBEL))
        picture = ops.expand_dims(ops.transpose(grey, (0, 2, 1)), 3)
        size = self.compute_output_shape(level.shape)[1:3]
        return ops.tile(ops.image.resize(picture, size, data_format="channels_last"), (1, 1, 1, 3))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], 2 * input_shape[2], 2 * input_shape[1], 3)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"decibels": self.decibels}


@register
class AddPositions(keras.layers.Layer):
    """Adds a stored vector to each frame of (batch, time, width)."""

    def build(self, input_shape: Shape) -> None:
        self.table = self.add_weight(input_shape[1:], "zeros", name="table")

    def call(self, frames: Tensor) -> Tensor:
        return frames + self.table

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape


@register
class LoudnessPooling(Float32Layer):
    """The mean and deviation over time of `frames`, in which quiet frames count for little.

    `level` has twice as many frames as `frames`.
    """

    def call(self, frames: Tensor, level: Tensor) -> Tensor:
        weights = ops.sqrt(ops.sqrt(_frame_power(level)[:, ::2]))
        weights = ops.expand_dims(weights / ops.sum(weights, axis=1, keepdims=True), 2)
        mean = ops.sum(frames * weights, axis=1)
        variance = ops.sum(ops.square(frames - ops.expand_dims(mean, 1)) * weights, axis=1)
        return ops.concatenate([mean, ops.sqrt(variance + 1e-8)], axis=1)

    def compute_output_shape(self, frames_shape: Shape, level_shape: Shape) -> Shape:
        return (frames_shape[0], 2 * frames_shape[2])


@register
class Rhythm(Float32Layer):
    """How strongly a level of 100 frames a second pulses at each rate from 1 to 45 Hz.

    A rate of fire, a rotor or a tick is plain here, and faint in features pooled over time.
    """

    NUM_BANDS, NUM_RATES = 4, 64

    def call(self, level: Tensor) -> Tensor:
        _, length, width = level.shape
        quarters = np.eye(self.NUM_BANDS)[np.arange(width) * self.NUM_BANDS // width]
        bands = np.column_stack([quarters, np.ones(width)]).astype("float32")
        power = ops.matmul(ops.exp(level - _peak(level)), bands)
        loudness = ops.transpose(ops.exp(0.3 * ops.log(power + 1e-12)), (0, 2, 1))
        loudness -= ops.mean(loudness, axis=2, keepdims=True)

        hertz = np.arange(0, 50, 0.125)
        phases = (2 * np.pi * np.arange(length)[:, None] / 100 * hertz).astype("float32")
        pulse = sum(ops.square(ops.matmul(loudness, wave(phases))) for wave in (np.cos, np.sin))
        rates = np.geomspace(1, 45, self.NUM_RATES)
        bells = np.exp(-0.5 * ((hertz[:, None] - rates) / np.maximum(0.04 * rates, 0.25)) ** 2)
        pulse = ops.matmul(pulse, np.where(bells > 1e-6, bells, 0).astype("float32"))
        shares = pulse / (ops.sum(pulse, axis=2, keepdims=True) + 1e-6)
        return ops.reshape(ops.log(shares + 1e-5), (-1, bands.shape[1] * self.NUM_RATES))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], (self.NUM_BANDS + 1) * self.NUM_RATES)


def _peak(level: Tensor) -> Tensor:
    return ops.max(level, axis=(1, 2), keepdims=True)


def _frame_power(level: Tensor) -> Tensor:
    return ops.sum(ops.exp(level - _peak(level)), axis=2)
