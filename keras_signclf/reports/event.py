"""What `scan` gives."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Event:
    """One sound or sign in a recording.

    Attributes:
        start: When it begins, in seconds.
        end: When it ends, in seconds.
        label: Its class.
        confidence: How sure the model is that it is an event, from 0 to 1.
        path: The recording's file, or None for an array, a microphone or a camera.
    """

    start: float
    end: float
    label: str
    confidence: float
    path: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Plain values that `json.dumps` accepts."""
        return asdict(self)


@dataclass(frozen=True)
class WindowScores:
    """What a model makes of one window of a recording.

    Attributes:
        start: When the window begins, in seconds.
        end: When it ends, in seconds.
        confidence: How sure the model is that it holds an event, from 0 to 1.
        scores: The probability of each class. They are nearly equal where there is no event.
        path: The recording's file, or None for an array, a microphone or a camera.
    """

    start: float
    end: float
    confidence: float
    scores: dict[str, float]
    path: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Plain values that `json.dumps` accepts."""
        return asdict(self)
