"""What a model makes of a part of a video."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.outcome import Outcome
from ..kinds.video.files import Frame


@dataclass(frozen=True, eq=False)
class Look:
    """The `outcome` for the `frames` from `start` to `end` in seconds.

    Attributes:
        support: The probability of each class that is an event, or zeros if there is no answer.
    """

    start: float
    end: float
    frames: Sequence[Frame]
    outcome: Outcome
    support: np.ndarray

    @property
    def label(self) -> int | None:
        """The number of the class that it shows, if it shows an event."""
        return self.outcome.likeliest if self.support[self.outcome.likeliest] else None


@dataclass
class Sign:
    """An event from `start` to `end` in seconds, its class's number, and `frames` that show it."""

    start: float
    end: float
    label: int
    confidence: float
    frames: Sequence[Frame]
