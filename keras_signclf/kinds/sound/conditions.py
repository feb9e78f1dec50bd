"""Clips as use will bring them: moved, in a room, over other sound, and with fewer highs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

from ..kind import Conditions
from .levels import energy_quantiles
from .noise import amplitude, any_of, loudness, synthetic_noise

_SHARE_IN_ROOM, _SHARE_IN_NOISE, _SHARE_NARROWED = 0.25, 0.75, 0.3
_ECHO_SECONDS, _ECHO_DB = (0.1, 0.7), (-15, 0)
_NOISE_DB, _FAINT_NOISE_DB = (-22, -3), (-60, -25)  # Relative to the clip.
_BAND_KEPT = (0.4, 0.75)  # Of the model's. Files at half its rate keep 0.5.
_SHARE_REAL_BACKGROUND = 0.6
_FAINT_END, _MIN_ENERGY_KEPT = 0.03, 0.1  # Shares of a clip's energy.
_SHARE_CUT_OFF, _ENERGY_LEFT = 0.25, (0.02, 0.3)
_MAX_CUT_OFF_SECONDS = 1.2  # A part of anything longer may well be a whole bark or shot.
_SECONDS_IN_BUDGET = 2.5


@dataclass(frozen=True)
class SoundConditions(Conditions):
    """Makes windows of `length` samples at `rate` hertz.

    Attributes:
        clips: Some of the user's clips, to make babble from.
        backgrounds: The user's recordings of background sound, if there are any.
    """

    rate: int
    length: int
    clips: Sequence[np.ndarray]
    backgrounds: Sequence[np.ndarray] = ()

    @property
    def budget(self) -> float:
        return min(1, _SECONDS_IN_BUDGET * self.rate / self.length)

    def varied(self, decoded: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """A window that holds the clip anywhere, and cuts off its faint ends at most."""
        first, last = energy_quantiles(decoded, _FAINT_END, 1 - _FAINT_END)
        start = random.integers(-first, max(-first, self.length - last) + 1)
        return self._heard(decoded, int(start), random)

    def negative(self, random: np.random.Generator) -> np.ndarray:
        """A window of background, or with the mere edge of a clip."""
        clip, share = any_of(self.clips, random), random.uniform(*_ENERGY_LEFT)
        first, head, tail, last = energy_quantiles(
            clip, _FAINT_END, share, 1 - share, 1 - _FAINT_END
        )
        if random.random() < _SHARE_CUT_OFF and last - first < _MAX_CUT_OFF_SECONDS * self.rate:
            return self._heard(clip, (self.length - head, -tail)[random.integers(2)], random)
        return _transmitted(self._background(random), _band_kept(random))

    def _heard(self, clip: np.ndarray, start: int, random: np.random.Generator) -> np.ndarray:
        window, visible = np.zeros(self.length, np.float32), clip[max(0, -start) :]
        visible = visible[: self.length - max(0, start)]
        window[max(0, start) :][: len(visible)] = visible / loudness(clip, self.rate)
        if random.random() < _SHARE_IN_ROOM:
            window = _in_room(window, self.rate, random)
        decibels = _NOISE_DB if random.random() < _SHARE_IN_NOISE else _FAINT_NOISE_DB
        window += self._background(random) * amplitude(random.uniform(*decibels))
        share_kept = _band_kept(random)
        # A clip that has nothing else would leave only the noise, under its own label.
        if share_kept < 1 and without_highs(clip, share_kept).var() < _MIN_ENERGY_KEPT * clip.var():
            share_kept = 1
        return _transmitted(window, share_kept)

    def _background(self, random: np.random.Generator) -> np.ndarray:
        if self.backgrounds and random.random() < _SHARE_REAL_BACKGROUND:
            sound = np.resize(any_of(self.backgrounds, random), self.length)
        else:
            sound = synthetic_noise(self.length, self.rate, self.clips, random)
        return sound / loudness(sound, self.rate)


def without_highs(samples: np.ndarray, share_kept: float) -> np.ndarray:
    """As a lower rate or a codec leaves it: with only the lowest `share_kept` of its band."""
    size = fft.next_fast_len(len(samples), real=True)
    spectrum = fft.rfft(samples, size)
    edge = np.interp(np.linspace(0, 1, len(spectrum)), [0.93 * share_kept, share_kept], [1, 0])
    return fft.irfft(spectrum * edge.astype(np.float32), size)[: len(samples)]


def _in_room(samples: np.ndarray, rate: int, random: np.random.Generator) -> np.ndarray:
    """Adds an echo that falls by 60 dB, and keeps the level."""
    length = round(random.uniform(*_ECHO_SECONDS) * rate)
    response = random.standard_normal(length) * np.geomspace(1, 1e-3, length)
    response *= amplitude(random.uniform(*_ECHO_DB)) / np.linalg.norm(response)
    response[0] = 1
    response = (response / np.linalg.norm(response)).astype(np.float32)
    size = fft.next_fast_len(len(samples) + length, real=True)
    return fft.irfft(fft.rfft(samples, size) * fft.rfft(response, size), size)[: len(samples)]


def _band_kept(random: np.random.Generator) -> float:
    return random.uniform(*_BAND_KEPT) if random.random() < _SHARE_NARROWED else 1


def _transmitted(window: np.ndarray, share_kept: float) -> np.ndarray:
    if share_kept < 1:
        window = without_highs(window, share_kept)
    return (window / (np.abs(window).max() + 1e-12)).astype(np.float32)
