"""A short vector that a recording shares with its copies, and with no other recording.

At a resolution of 1 Hz, a spectrum has a ripple that is as particular as the waveform itself.
Two takes of one word have unrelated ripples. A change of level, a delay and a lossy codec keep it.

Stored models hold hashes of these vectors, so a change here needs a new format.
"""

import functools

import numpy as np

from ..kind import to_unit_length
from .arrays import resample
from .levels import is_silent

COPY_SIMILARITY = 0.6
_RATE = 8000
_LOWEST_HERTZ, _HIGHEST_HERTZ = 60, 3500  # What even the poorest codec keeps.
_RIPPLE_HERTZ = 11
_FADE_SAMPLES = 80  # Two sudden ends would give all clips of one length the same ripple.
_SHARE_UNDER_LIMIT = 0.998
_SIZE = 512
_FAINTEST = 1e-3


def sound_fingerprint(samples: np.ndarray, sampling_rate: int) -> np.ndarray:
    """A vector of length 1, (512,), or zeros for silence."""
    if is_silent(samples):
        return np.zeros(_SIZE, np.float32)
    samples = resample((samples - samples.mean()) / np.ptp(samples), sampling_rate, _RATE)
    # Resampling a clip of a few samples may leave none.
    samples = np.pad(samples, (0, max(0, _FADE_SAMPLES - len(samples))))
    positions = np.arange(len(samples))
    faded = samples * np.minimum(1, positions[::-1] / _FADE_SAMPLES)
    # A sound played backwards has the same spectrum, until its earlier half counts for more.
    energy = np.square(faded) + 1e-20
    from_middle = positions - np.average(positions, weights=energy)
    lateness = from_middle / np.sqrt(np.average(from_middle**2, weights=energy) + 1)
    spectrum = _spectrum(faded * (1 - np.tanh(lateness)))
    smooth = np.convolve(spectrum, np.ones(_RIPPLE_HERTZ) / _RIPPLE_HERTZ, "same")
    # Loud bands count for more, as codecs keep them best.
    ripple = ((spectrum - smooth) / np.sqrt(smooth + 1e-9))[_LOWEST_HERTZ:_HIGHEST_HERTZ]
    # Without a limit, the few peaks of two beeps or hums of one pitch would decide alone.
    limit = np.quantile(np.abs(ripple), _SHARE_UNDER_LIMIT)
    ripple = ripple.clip(-limit, limit)
    buckets, signs = _count_sketch()
    return to_unit_length(np.bincount(buckets, signs * ripple, _SIZE), _FAINTEST)


def _spectrum(samples: np.ndarray) -> np.ndarray:
    """The whole clip's magnitudes at whole numbers of hertz, from the sum of its seconds."""
    seconds = np.pad(samples, (0, _RATE - len(samples) % _RATE)).reshape(-1, _RATE)
    return np.abs(np.fft.rfft(seconds.sum(axis=0)))


@functools.cache
def _count_sketch() -> tuple[np.ndarray, np.ndarray]:
    """A random bucket and sign for each frequency. Summing by them keeps dot products."""
    random = np.random.RandomState(0)  # Unlike `default_rng`, it is the same in every NumPy.
    count = _HIGHEST_HERTZ - _LOWEST_HERTZ
    return random.permutation(count) % _SIZE, np.sign(random.standard_normal(count))
