"""Plain measures of a sound's level and spectrum, without any model."""

import functools
import math

import numpy as np

FRAME_SECONDS, STEP_SECONDS = 0.032, 0.01
NEPERS_PER_DECIBEL = math.log(10) / 10
# Dithered 16-bit silence swings by one step each way.
_SILENT_SWING = 2.5 / 32768
_MIN_STEADY_SECONDS, _STEADY_RANGE_DB = 0.6, 6.0


def is_silent(samples: np.ndarray) -> bool:
    return not len(samples) or bool(np.ptp(samples) <= _SILENT_SWING)


def is_clipped(samples: np.ndarray) -> bool:
    """Whether more than one sample in 500 lies in a run at full scale."""
    at_limit = np.abs(samples) >= 0.99
    return bool((at_limit[2:] & at_limit[1:-1] & at_limit[:-2]).sum() > 0.002 * len(samples))


def energy_band(samples: np.ndarray, sampling_rate: int) -> tuple[float, float]:
    """The frequencies, in hertz, between which 99% of the energy lies."""
    size = 512
    window, _ = _analysis(size, 1)
    frames = np.pad(samples - samples.mean(), (0, -len(samples) % size)).reshape(-1, size)
    total = np.square(np.abs(np.fft.rfft(frames * window))).sum(axis=0).cumsum()
    low, high = np.searchsorted(total, np.multiply([0.005, 0.995], total[-1]))
    return float(low * sampling_rate / size), float(high * sampling_rate / size)


def energy_quantiles(samples: np.ndarray, *shares: float) -> list[int]:
    """For each share, the sample before which that much of the energy lies."""
    total = np.cumsum(np.square(samples), dtype=np.float64)
    return np.searchsorted(total, np.multiply(shares, total[-1])).tolist()


def share_above(samples: np.ndarray, sampling_rate: int, hertz: float) -> float:
    """The share of the energy that lies above `hertz`."""
    power = np.square(np.abs(np.fft.rfft(samples * np.hanning(len(samples)))))
    is_above = np.fft.rfftfreq(len(samples), 1 / sampling_rate) > hertz
    return float(power[is_above].sum() / (power.sum() + 1e-30))


def frame_sizes(sampling_rate: int) -> tuple[int, int]:
    """The window and the step of `band_power`, in samples."""
    return round(FRAME_SECONDS * sampling_rate), round(STEP_SECONDS * sampling_rate)


def band_power(samples: np.ndarray, sampling_rate: int, num_bands: int = 16) -> np.ndarray:
    """Power in bands that widen with frequency, (frames, num_bands), a frame every 10 ms."""
    size, step = frame_sizes(sampling_rate)
    if len(samples) < size:
        samples = np.pad(samples, (0, size - len(samples)))
    window, bands = _analysis(size, num_bands)
    frames = np.lib.stride_tricks.sliding_window_view(samples, size)[::step]
    return np.square(np.abs(np.fft.rfft(frames * window))) @ bands


def decibels(power: np.ndarray, depth: float = 200) -> np.ndarray:
    """Power in decibels, floored softly at `depth` below its peak."""
    return 10 * np.log10(power + max(power.max() * 10 ** (-depth / 10), 1e-20))


def trim_quiet_ends(power: np.ndarray, depth: float) -> np.ndarray:
    level = power.sum(axis=1)
    loud = np.flatnonzero(level >= level.max() * 10 ** (-depth / 10))
    return power[loud[0] : loud[-1] + 1]


def steady_spectrum(samples: np.ndarray, sampling_rate: int) -> np.ndarray | None:
    """The shape of the spectrum in decibels if the sound is steady, like hiss or hum."""
    power = trim_quiet_ends(band_power(samples, sampling_rate), depth=30)
    if is_silent(samples) or len(power) * STEP_SECONDS < _MIN_STEADY_SECONDS:
        return None
    # Tenths of a second even out the flicker of noise, yet a click still stands out.
    tenths = power[: len(power) // 10 * 10].reshape(-1, 10, power.shape[1]).mean(axis=1)
    level = decibels(tenths[1:-1], depth=50)
    if np.ptp(level, axis=0).mean() > _STEADY_RANGE_DB:
        return None
    spectrum = decibels(power.mean(axis=0), depth=50)
    return spectrum - spectrum.mean()


def runs_of(is_true: np.ndarray, max_gap: int) -> list[tuple[int, int]]:
    """The start and the end of each run of true values, across gaps of up to `max_gap`."""
    places = np.flatnonzero(is_true)
    runs = np.split(places, np.flatnonzero(np.diff(places) > max_gap + 1) + 1)
    return [(int(run[0]), int(run[-1]) + 1) for run in runs if len(run)]


@functools.cache
def _analysis(size: int, num_bands: int) -> tuple[np.ndarray, np.ndarray]:
    """A Hann window, and the matrix that sums frequency bins into bands."""
    bins = np.arange(size // 2 + 1)[:, None]
    # The lowest bins hold offset and rumble, and the highest a resampler's roll-off.
    edges = np.geomspace(2 + 20, 0.9 * size / 2 + 20, num_bands + 1) - 20
    bands = (bins >= edges[:-1] - 1e-6) & (bins < edges[1:] - 1e-6)
    return np.hanning(size).astype(np.float32), (bands / size**2).astype(np.float32)
