"""Random changes to a batch that keep its labels true.

Nothing is mirrored: some signs differ only in the direction they point.
"""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from ..kinds.sound.levels import NEPERS_PER_DECIBEL

Augment = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def vary_pictures(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Turns, zooms, shifts and relights (batch, height, width, 3) pixels in 0..255."""
    size, height, width, _ = pixels.shape
    angle, zoom = random.uniform(-0.2, 0.2, size), np.exp(random.uniform(-0.12, 0.12, size))
    cos, sin = zoom * np.cos(angle), zoom * np.sin(angle)
    x, y = (width - 1) / 2, (height - 1) / 2
    to_x, to_y = (middle * random.uniform(0.85, 1.15, size) for middle in (x, y))
    rows = [cos, -sin, to_x - cos * x + sin * y, sin, cos, to_y - sin * x - cos * y]
    moved = tf.raw_ops.ImageProjectiveTransformV3(
        images=pixels.astype(np.float32),
        transforms=np.column_stack([*rows, np.zeros((size, 2))]).astype(np.float32),
        output_shape=(height, width),
        fill_value=0.0,
        interpolation="BILINEAR",
        fill_mode="NEAREST",
    )
    gain = random.uniform(0.85, 1.15, (size, 1, 1, 1)) * random.normal(1, 0.02, (size, 1, 1, 3))
    return tf.clip_by_value(moved * gain, 0, 255).numpy()


def vary_samples(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Moves (batch, samples) in time, and changes their level and noise."""
    size = len(samples)
    noise = samples.std(axis=1, keepdims=True) * 10 ** random.uniform(-3, -1.2, (size, 1))
    noisy = move_in_time(samples, random) + noise * random.standard_normal(samples.shape, "f")
    return (noisy * 10 ** random.uniform(-0.5, 0.1, (size, 1))).clip(-1, 1).astype(np.float32)


def move_in_time(clips: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Rolls each clip along its first axis, so that no part of it is lost."""
    shifts = random.integers(clips.shape[1], size=len(clips))
    return np.stack([np.roll(clip, by, axis=0) for clip, by in zip(clips, shifts, strict=True)])


def vary_levels(levels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Changes the pace, microphone and noise of log spectrograms, (batch, time, bands, 1)."""
    size, length, num_bands, _ = levels.shape
    pace = np.exp(random.uniform(-0.2, 0.2, (size, 1)))
    start = random.uniform(-0.2, 0.05, (size, 1)) * length
    start = np.where(random.random((size, 1)) < 0.7, start, random.uniform(0, length, (size, 1)))
    frames = np.floor(start + pace * np.arange(length)).astype(int) % length
    levels = levels[np.arange(size)[:, None], frames]

    def curve(decibels: float) -> np.ndarray:
        """A smooth random gain over the bands."""
        waves = np.cos(np.arange(4)[:, None] * np.linspace(0, np.pi, num_bands))
        gains = random.normal(0, decibels * NEPERS_PER_DECIBEL, (size, 4)) @ waves
        return gains[:, None, :, None].astype(np.float32)

    levels = levels + curve(2.5)
    depth = random.uniform(35, 100, (size, 1, 1, 1)).astype(np.float32) * NEPERS_PER_DECIBEL
    floor = levels.max(axis=(1, 2), keepdims=True) - depth + curve(4)
    return np.maximum(levels, floor + random.standard_normal(levels.shape, "f") / 2, dtype="f")


def mix_up(
    inputs: np.ndarray, targets: np.ndarray, strength: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Blends each example, and its target, with a little of another one."""
    share = random.beta(strength, strength, len(inputs)).astype(np.float32)
    share = np.minimum(share, 1 - share)

    def blend(array: np.ndarray) -> np.ndarray:
        return array + (array[::-1] - array) * share.reshape(-1, *[1] * (array.ndim - 1))

    return blend(inputs), blend(targets)
