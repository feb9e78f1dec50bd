"""Synthetic background sound, for a model whose user gave it none."""

from collections.abc import Sequence

import numpy as np
from scipy import fft

_NUM_COLOUR_KNOTS, _COLOUR_DB, _TILT_DB_AN_OCTAVE = 10, 6, (-6, 1)
_LOWEST_HERTZ = 60
_PIECE_SECONDS, _FADE_SECONDS = (0.075, 0.225), 0.01
_SHARE_REVERSED = 0.4
_MAX_HARMONICS = 12
_LOUDNESS_SECONDS = 0.5


def synthetic_noise(
    length: int, rate: int, clips: Sequence[np.ndarray], random: np.random.Generator
) -> np.ndarray:
    """`length` samples of hiss, tones, knocks or a babble of `clips`, or two of those at once."""

    def one() -> np.ndarray:
        makers = (_hiss, _hiss, _tones, _knocks, None, None)
        make = makers[random.integers(len(makers))]
        sound = make(length, rate, random) if make else babble(length, rate, clips, random)
        return sound / loudness(sound, rate)

    noise = one()
    if random.random() < 0.4:
        noise += one() * amplitude(random.uniform(-20, 0))
    return noise.astype(np.float32)


def babble(
    length: int, rate: int, clips: Sequence[np.ndarray], random: np.random.Generator
) -> np.ndarray:
    """Short pieces of `clips` end to end, some reversed. Of words, it sounds like talk."""
    sound, position = np.zeros(length + rate, np.float32), 0
    fade = max(1, round(_FADE_SECONDS * rate))
    while position < length:
        clip = any_of(clips, random)
        size = round(random.uniform(*_PIECE_SECONDS) * rate)
        candidates = random.integers(len(clip), size=32)
        middle = candidates[np.abs(clip[candidates]).argmax()]  # Not in a pause.
        piece = clip[max(0, middle - size // 2) :][:size]
        if random.random() < _SHARE_REVERSED:
            piece = piece[::-1]
        ramp = np.minimum(1, np.arange(1, len(piece) + 1) / fade)
        gain = amplitude(random.uniform(-8, 0)) / (piece.std() + 1e-4 * np.ptp(clip) + 1e-9)
        sound[position : position + len(piece)] += gain * piece * ramp * ramp[::-1]
        position += max(fade, len(piece) - fade)
        if random.random() < 0.15:
            position += size
    return sound[:length]


def any_of(clips: Sequence[np.ndarray], random: np.random.Generator) -> np.ndarray:
    """One at random."""
    return clips[int(random.integers(len(clips)))]


def loudness(samples: np.ndarray, rate: int) -> float:
    """The root mean square of the loudest half second."""
    size = min(len(samples), round(_LOUDNESS_SECONDS * rate))
    total = np.concatenate([[0], np.cumsum(np.square(samples), dtype=np.float64)])
    return float(np.sqrt((total[size:] - total[:-size]).max() / size)) + 1e-12


def amplitude(decibels: float) -> float:
    """The factor that changes a sound's level by `decibels`."""
    return 10 ** (decibels / 20)


def _hiss(length: int, rate: int, random: np.random.Generator) -> np.ndarray:
    """Coloured noise that is steady, or changes in level."""
    noise = _coloured(random.standard_normal(length, np.float32), rate, random)
    return noise if random.random() < 0.35 else noise * _envelope(length, rate, random)


def _tones(length: int, rate: int, random: np.random.Generator) -> np.ndarray:
    """A pitch that glides, with its harmonics: a hum, a siren, a call."""
    pitch = np.exp(random.uniform(np.log(50), np.log(rate / 5)))
    glide = np.exp(random.uniform(0, 0.25) * _wander(length, rate, random))
    phase = (np.cumsum(2 * np.pi * pitch * glide / rate) % (2 * np.pi)).astype(np.float32)
    harmonics = range(1, 1 + int(np.clip(rate / 2 / pitch / glide.max(), 1, _MAX_HARMONICS)))
    sound = sum(random.random() / number * np.sin(number * phase) for number in harmonics)
    return sound * _envelope(length, rate, random)


def _knocks(length: int, rate: int, random: np.random.Generator) -> np.ndarray:
    """Bursts that die away: steps, typing, a door."""
    envelope = np.full(length, amplitude(random.uniform(-50, -20)), np.float32)
    decay = np.exp(-np.arange(length) / (rate * np.exp(random.uniform(-6, -2.3))))
    count = 1 + random.poisson(np.exp(random.uniform(-1, 2)) * length / rate)
    for start in random.integers(length, size=count):
        envelope[start:] += random.uniform(0.2, 1) * decay[: length - start]
    return _coloured(random.standard_normal(length, np.float32), rate, random) * envelope


def _coloured(white: np.ndarray, rate: int, random: np.random.Generator) -> np.ndarray:
    size = fft.next_fast_len(len(white), real=True)
    octaves = np.log2(1 + fft.rfftfreq(size, 1 / rate) / _LOWEST_HERTZ)
    knots = np.linspace(0, octaves[-1], _NUM_COLOUR_KNOTS)
    decibels = (
        random.normal(0, _COLOUR_DB, len(knots)) + random.uniform(*_TILT_DB_AN_OCTAVE) * knots
    )
    gains = np.interp(octaves, knots, 10 ** (decibels / 20)).astype(np.float32)
    return fft.irfft(fft.rfft(white, size) * gains, size)[: len(white)]


def _envelope(length: int, rate: int, random: np.random.Generator) -> np.ndarray:
    """Swells and fades, or is switched on or off."""
    if random.random() < 0.25:
        is_on = np.arange(length) >= random.integers(1 + length * 3 // 4)
        steps = np.where(is_on, 1, amplitude(random.uniform(-80, -10))).astype(np.float32)
        return steps[:: random.choice((1, -1))]
    return np.exp(random.uniform(0.2, 2) * _wander(length, rate, random))


def _wander(length: int, rate: int, random: np.random.Generator) -> np.ndarray:
    """A curve of deviation about 1 that turns one to twelve times a second."""
    count = 2 + int(np.exp(random.uniform(0, 2.5)) * length / rate)
    positions = np.linspace(0, count - 1, length)
    return np.interp(positions, np.arange(count), random.standard_normal(count)).astype(np.float32)
