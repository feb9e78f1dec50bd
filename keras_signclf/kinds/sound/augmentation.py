"""Random changes to a batch of sounds that keep its labels true."""

import numpy as np

from .levels import NEPERS_PER_DECIBEL

_NOISE_DB = (-60, -24)  # Relative to the clip.
_GAIN_DB = (-10, 2)
_LOG_PACE = 0.2
_NEAR_START = (-0.2, 0.05)  # As a share of the clip's length.
_SHARE_NEAR_START = 0.7
_MICROPHONE_DB, _NOISE_COLOUR_DB, _FLOOR_DB = 2.5, 4, (35, 100)
_NUM_CURVE_TERMS = 4


def vary_samples(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Moves (batch, samples) in time, and changes their level and noise."""

    def amplitudes(decibels: tuple[int, int]) -> np.ndarray:
        return 10 ** (random.uniform(*decibels, (len(samples), 1)) / 20)

    noise_level = samples.std(axis=1, keepdims=True) * amplitudes(_NOISE_DB)
    moved = move_in_time(samples, random)
    noisy = moved + noise_level * random.standard_normal(samples.shape, np.float32)
    return (noisy * amplitudes(_GAIN_DB)).clip(-1, 1).astype(np.float32)


def move_in_time(clips: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Rolls each clip along its first axis, so that no part of it is lost."""
    shifts = random.integers(clips.shape[1], size=len(clips))
    return np.stack([np.roll(clip, by, axis=0) for clip, by in zip(clips, shifts, strict=True)])


def vary_spectrograms(levels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Changes the pace, microphone and noise of log spectrograms, (batch, time, bands, 1)."""
    size, length, num_bands, _ = levels.shape
    pace = np.exp(random.uniform(-_LOG_PACE, _LOG_PACE, (size, 1)))
    near_start = random.uniform(*_NEAR_START, (size, 1)) * length
    stays_near = random.random((size, 1)) < _SHARE_NEAR_START
    start = np.where(stays_near, near_start, random.uniform(0, length, (size, 1)))
    frames = np.floor(start + pace * np.arange(length)).astype(int) % length
    levels = levels[np.arange(size)[:, None], frames]

    def smooth_gain(decibels: float) -> np.ndarray:
        waves = np.cos(np.arange(_NUM_CURVE_TERMS)[:, None] * np.linspace(0, np.pi, num_bands))
        gains = random.normal(0, decibels * NEPERS_PER_DECIBEL, (size, _NUM_CURVE_TERMS)) @ waves
        return gains[:, None, :, None].astype(np.float32)

    levels = levels + smooth_gain(_MICROPHONE_DB)
    depth = random.uniform(*_FLOOR_DB, (size, 1, 1, 1)).astype(np.float32) * NEPERS_PER_DECIBEL
    floor = levels.max(axis=(1, 2), keepdims=True) - depth + smooth_gain(_NOISE_COLOUR_DB)
    noise = floor + random.standard_normal(levels.shape, np.float32) / 2
    return np.maximum(levels, noise, dtype=np.float32)
