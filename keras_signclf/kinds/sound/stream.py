"""An opened sound: its header, its samples block by block, and what is missing from them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

_MAX_GAPS_NAMED = 3


@dataclass(frozen=True)
class SoundInfo:
    """A sound's rate in hertz, its `duration` in seconds or else 0, and how it is stored."""

    sampling_rate: int
    duration: float
    channels: int
    format: str


@dataclass
class Damage:
    """What a decoder could not read.

    Attributes:
        gaps: The start and the length, in seconds, of each stretch that became silence.
        cut_at: Where the sound breaks off, in seconds, if it was once longer.
    """

    gaps: list[tuple[float, float]] = field(default_factory=list)
    cut_at: float | None = None

    def __bool__(self) -> bool:
        return bool(self.gaps) or self.cut_at is not None

    def __str__(self) -> str:
        sentences = []
        if self.gaps:
            lost = sum(length for _, length in self.gaps)
            places = [f"{start:.2f} s" for start, _ in self.gaps[:_MAX_GAPS_NAMED]]
            if len(self.gaps) > _MAX_GAPS_NAMED:
                places.append("and later")
            sentences.append(
                f"{lost:.2f} s are missing, at {', '.join(places)}, and read as silence."
            )
        if self.cut_at is not None:
            sentences.append(f"It breaks off at {self.cut_at:.2f} s.")
        return " ".join(sentences)


@dataclass(frozen=True)
class SoundStream:
    """Float32 `blocks` of (samples, channels). `damage` is complete once they are all read."""

    info: SoundInfo
    blocks: Iterator[np.ndarray]
    damage: Damage = field(default_factory=Damage)
