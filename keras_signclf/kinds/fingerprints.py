"""Short vectors that stay alike when a file is re-encoded, rescaled or made louder."""

import numpy as np
from PIL import Image

from .sound.files import resample
from .sound.levels import band_power, decibels, trim_quiet_ends

_RATE, _NUM_BANDS, _NUM_TIMES = 8000, 24, 24
_SIDE = 24


def sound_fingerprint(samples: np.ndarray, sampling_rate: int) -> np.ndarray:
    samples = resample(samples, sampling_rate, _RATE)
    # A margin gives the sound's edges the same frames with or without silence around it.
    power = trim_quiet_ends(band_power(np.pad(samples, 320), _RATE, _NUM_BANDS), depth=30)
    grid = Image.fromarray(power).resize((_NUM_BANDS, _NUM_TIMES), Image.Resampling.BILINEAR)
    level = decibels(np.asarray(grid), depth=50)
    # A class's sounds share their spectrum and envelope. What remains tells recordings apart.
    level -= level.mean(axis=0)
    return _unit(level - level.mean(axis=1, keepdims=True))


def picture_fingerprint(pixels: np.ndarray) -> np.ndarray:
    small = Image.fromarray(pixels).convert("F").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
    grey = np.asarray(small)
    # Photos from one set-up share their broad shading. Fine detail tells them apart.
    around = grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:]
    return _unit(grey[1:-1, 1:-1] - around / 4)


def _unit(detail: np.ndarray) -> np.ndarray:
    """Scales to length 1. A blank file becomes zeros, and so resembles nothing."""
    flat = detail.ravel().astype(np.float32)
    return flat / np.linalg.norm(flat) if flat.std() > 0.2 else np.zeros_like(flat)
