"""Noticing that the classes differ above what a model would hear."""

from collections.abc import Sequence

import numpy as np

from ...core.example import Example, by_recording
from ...core.parallel import read_all
from ...core.sampling import balanced_sample
from .arrays import resample
from .files import Clip, read_clip, read_stretches
from .input import loudest_part

_MAX_CLIPS, _MAX_SECONDS = 64, 5
_FRAME, _NUM_BANDS, _FRAMES_JOINED = 512, 16, 2
_DEPTH_DB = 70
_CALL_DB, _CALL_MARGIN_DB, _SHARE_WITH_CALLS = 15, 6, 0.75
_ERROR_RATIO, _ERROR_MARGIN = 2, 0.2


def differ_in_highs(examples: Sequence[Example], rate: int, limit: float) -> bool:
    """Whether a model that hears only up to `limit` hertz would miss what matters.

    That is so if a class's calls lie above the limit, whatever else gives the class away below
    it, or if the spectrum above it tells the classes apart far better.
    """
    labels = np.array([example.label for example in examples])
    sample = balanced_sample(np.arange(len(examples)), labels, _MAX_CLIPS)

    def measure(clip: Clip) -> np.ndarray:
        samples = resample(clip.samples, clip.info.sampling_rate, rate)
        return _band_levels(loudest_part(samples, _MAX_SECONDS * rate), rate, limit)

    measured: list[object] = []
    for files, stretches in by_recording(examples[index].source for index in sample):
        measured += read_all(lambda file: measure(read_clip(file)), files)
        measured += map(measure, read_stretches(stretches))
    results = zip(labels[sample], measured, strict=True)
    readable = [(label, levels) for label, levels in results if isinstance(levels, np.ndarray)]
    if not readable:
        return False
    labels, levels = map(np.array, zip(*readable, strict=True))
    low, high = np.split(levels, 2, axis=2)
    has_high_call = _has_high_call(low[:, :, _NUM_BANDS // 2 :], high)
    classes, counts = np.unique(labels, return_counts=True)
    telling = classes[counts >= 4]
    for members in [labels == label for label in telling] or [np.ones(len(labels), bool)]:
        if has_high_call[members].mean() >= _SHARE_WITH_CALLS:
            return True
    error_low, error_high = (_nearest_neighbour_error(part, labels) for part in (low, high))
    return error_low > _ERROR_RATIO * error_high + _ERROR_MARGIN


def _has_high_call(below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """A bang rises above the limit too, but it rises just below it as well, and is louder there."""
    rise_below, rise_above = ((part[:, 0] - part[:, 1]).max(axis=1) for part in (below, above))
    is_louder = above[:, 0].max(axis=1) > below[:, 0].max(axis=1) + _CALL_MARGIN_DB
    return (rise_above > _CALL_DB) & (is_louder | (rise_below < _CALL_DB - _CALL_MARGIN_DB))


def _band_levels(samples: np.ndarray, rate: int, limit: float) -> np.ndarray:
    """The peak and the median over time, in decibels, of bands below the limit and above it."""
    length = _FRAME * _FRAMES_JOINED
    frames = np.pad(samples, (0, -len(samples) % length or length * (not len(samples))))
    frames = frames.reshape(-1, _FRAMES_JOINED, _FRAME) * np.hanning(_FRAME).astype(np.float32)
    power = np.square(np.abs(np.fft.rfft(frames))).mean(axis=1)
    split = max(_NUM_BANDS, round(limit / rate * _FRAME))
    bands = [*np.array_split(power[:, :split], _NUM_BANDS, axis=1)]
    bands += np.array_split(power[:, split:], _NUM_BANDS, axis=1)
    power = np.stack([band.sum(axis=1) / max(1, band.shape[1]) for band in bands], axis=1)
    level = 10 * np.log10(power / (power.max() + 1e-20) + 10 ** (-_DEPTH_DB / 10))
    return np.stack([level.max(axis=0), np.median(level, axis=0)])


def _nearest_neighbour_error(levels: np.ndarray, labels: np.ndarray) -> float:
    points = (levels - levels.mean(axis=(1, 2), keepdims=True)).reshape(len(levels), -1)
    distances = np.square(points[:, None] - points).sum(axis=2)
    np.fill_diagonal(distances, np.inf)
    return float((labels[distances.argmin(axis=1)] != labels).mean())
