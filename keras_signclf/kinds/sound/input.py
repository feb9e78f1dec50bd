"""How a sound becomes a model's input."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ...core.description import ModelInput
from ...core.errors import check_range
from ...core.example import Source
from ...core.outcome import NoAnswer
from .files import MAX_SAMPLING_RATE, MIN_SAMPLING_RATE, read_sound
from .fingerprint import sound_fingerprint
from .levels import is_silent

MIN_DURATION, MAX_DURATION = 0.05, 30
SILENT = NoAnswer("silent", "are silent", "Record them again.")
_MAX_CLIPS_AT_ONCE, _MAX_SECONDS_AT_ONCE = 16, 16
_AS_LOUD = 0.99


@dataclass(frozen=True)
class AudioInput(ModelInput):
    """Mono samples in -1..1. A longer clip keeps its loudest part; a shorter one ends in zeros."""

    kind: ClassVar[str] = "sound"
    sampling_rate: int
    num_samples: int
    fit: str = "loudest_part"
    remove_offset: bool = False

    @classmethod
    def lasting(
        cls, sampling_rate: int, duration: float, *, remove_offset: bool = False
    ) -> "AudioInput":
        """The input of `duration` seconds at `sampling_rate` hertz, within the stated limits."""
        check_range("sampling_rate", sampling_rate, MIN_SAMPLING_RATE, MAX_SAMPLING_RATE)
        check_range("duration", duration, MIN_DURATION, MAX_DURATION)
        return cls(int(sampling_rate), round(sampling_rate * duration), remove_offset=remove_offset)

    @property
    def duration(self) -> float:
        return self.num_samples / self.sampling_rate

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.num_samples,)

    @property
    def batch_size(self) -> int:
        # More would cost memory, and gain no speed.
        return int(np.clip(_MAX_SECONDS_AT_ONCE / self.duration, 1, _MAX_CLIPS_AT_ONCE))

    @property
    def sizes(self) -> dict[str, Any]:
        return {"sampling_rate": self.sampling_rate, "duration": self.duration}

    def decode(self, source: Source) -> np.ndarray:
        samples = read_sound(source, self.sampling_rate)
        if self.remove_offset and len(samples):
            samples = samples - samples.mean()
        return loudest_part(samples, self.num_samples)

    def stack(self, decoded: Sequence[np.ndarray]) -> np.ndarray:
        batch = np.zeros((len(decoded), self.num_samples), np.float32)
        for row, clip in zip(batch, decoded, strict=True):
            row[: len(clip)] = clip
        return batch

    def fingerprint(self, decoded: np.ndarray) -> np.ndarray:
        return sound_fingerprint(decoded, self.sampling_rate)

    def missing_subject(self, decoded: np.ndarray, found_nothing: bool) -> NoAnswer | None:
        return SILENT if is_silent(decoded) else None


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
