"""How a sound becomes a model's input."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ...core.description import ModelInput
from ...core.errors import InputError, check_range
from ...core.example import Source, Stretch
from ...core.outcome import NoAnswer
from .arrays import resample
from .files import MAX_SAMPLING_RATE, MIN_SAMPLING_RATE, read_sound, read_stretches
from .fingerprint import sound_fingerprint
from .levels import is_silent, share_above

MIN_DURATION, MAX_DURATION = 0.05, 30
ENCODER_RATE, MAX_AUDIBLE_RATE = 16000, 48000
SILENT = NoAnswer("silent", "are silent", "Record them again.")
_MAX_CLIPS_AT_ONCE, _MAX_SECONDS_AT_ONCE = 16, 16
_AS_LOUD = 0.99
_EMPTY_BAND, _ROLL_OFF = 1e-6, 1.05


@dataclass(frozen=True)
class AudioInput(ModelInput):
    """Mono samples in -1..1. A longer clip keeps its loudest part; a shorter one ends in zeros.

    The model hears them `slowdown` times slower, and so as many times lower, than they are.
    """

    kind: ClassVar[str] = "sound"
    sampling_rate: int
    num_samples: int
    fit: str = "loudest_part"
    remove_offset: bool = False
    slowdown: float = 1.0

    @classmethod
    def lasting(
        cls,
        sampling_rate: int,
        duration: float,
        *,
        remove_offset: bool = False,
        slowdown: float | None = 1.0,
    ) -> "AudioInput":
        """The input of `duration` seconds at `sampling_rate` hertz, within the stated limits."""
        check_range("sampling_rate", sampling_rate, MIN_SAMPLING_RATE, MAX_SAMPLING_RATE)
        check_range("duration", duration, MIN_DURATION, MAX_DURATION)
        if slowdown is None:
            slowdown = sampling_rate / ENCODER_RATE if sampling_rate > MAX_AUDIBLE_RATE else 1.0
        check_range("slowdown", slowdown, 1, sampling_rate / MIN_SAMPLING_RATE)
        if duration * slowdown > MAX_DURATION:
            longest = 100 * MAX_DURATION // slowdown / 100
            raise InputError(
                f"Slowed down {slowdown:.3g} times, {duration} s would be over the limit of "
                f"{MAX_DURATION} s. Set `duration` to {longest} or less."
            )
        num_samples = round(sampling_rate * duration)
        return cls(int(sampling_rate), num_samples, "loudest_part", remove_offset, float(slowdown))

    @property
    def heard_rate(self) -> int:
        """The rate at which the samples play when they are slowed down."""
        return round(self.sampling_rate / self.slowdown)

    @property
    def duration(self) -> float:
        return self.num_samples / self.sampling_rate

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.num_samples,)

    @property
    def batch_size(self) -> int:
        # More would cost memory, and gain no speed.
        seconds = self.duration * self.slowdown
        return int(np.clip(_MAX_SECONDS_AT_ONCE / seconds, 1, _MAX_CLIPS_AT_ONCE))

    @property
    def sizes(self) -> dict[str, Any]:
        sizes = {"sampling_rate": self.sampling_rate, "duration": self.duration}
        return sizes if self.slowdown == 1 else sizes | {"slowdown": self.slowdown}

    def decode(self, source: Source) -> np.ndarray:
        return self.fitted(read_sound(source, self.sampling_rate))

    def fitted(self, samples: np.ndarray) -> np.ndarray:
        """What the model takes of mono samples at its rate."""
        if self.remove_offset and len(samples):
            samples = samples - samples.mean()
        return loudest_part(samples, self.num_samples)

    def decode_stretches(self, stretches: Sequence[Stretch]) -> Iterator[np.ndarray]:
        for clip in read_stretches(stretches, self.sampling_rate):
            yield self.fitted(resample(clip.samples, clip.info.sampling_rate, self.sampling_rate))

    def stack(self, decoded: Sequence[np.ndarray]) -> np.ndarray:
        batch = np.zeros((len(decoded), self.num_samples), np.float32)
        for row, clip in zip(batch, decoded, strict=True):
            row[: len(clip)] = clip
        return batch

    def fingerprint(self, decoded: np.ndarray) -> np.ndarray:
        return sound_fingerprint(decoded, self.heard_rate)

    def missing_subject(self, decoded: np.ndarray, found_nothing: bool) -> NoAnswer | None:
        return SILENT if is_silent(decoded) else None

    def lacks_frequencies_above(self, decoded: np.ndarray, hertz: float) -> bool:
        if is_silent(decoded):
            return False
        return share_above(decoded, self.sampling_rate, _ROLL_OFF * hertz) < _EMPTY_BAND


def loudest_part(samples: np.ndarray, length: int) -> np.ndarray:
    """The `length` samples with the most energy, with a short sound in their middle."""
    if len(samples) <= length:
        return samples
    total = np.concatenate([[0], np.cumsum(np.square(samples), dtype=np.float64)])
    energy = total[length:] - total[:-length]
    best = int(energy.argmax())
    # Every window that holds the whole sound is about equally loud: take the middle one.
    is_quieter = np.concatenate([[True], energy < _AS_LOUD * energy[best], [True]])
    as_loud_after = int(is_quieter[best + 1 :].argmax())
    as_loud_before = int(is_quieter[best + 1 :: -1].argmax())
    start = best + (as_loud_after - as_loud_before) // 2
    return samples[start : start + length].copy()
