"""Naming the stretches of a recording, and joining them into events."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..core.description import Description
from ..core.example import InMemory
from ..core.outcome import Outcome
from ..kinds.sound.input import AudioInput
from ..kinds.sound.levels import is_silent, steady_spectrum
from .activity import Stretch, stretches

Classify = Callable[[Sequence[np.ndarray]], list[Outcome]]
_MAX_PAUSE_SECONDS = 1


@dataclass(frozen=True)
class Event:
    """One sound in a recording.

    Attributes:
        start: When it begins, in seconds.
        end: When it ends, in seconds.
        label: Its class.
        confidence: The probability of that class.
    """

    start: float
    end: float
    label: str
    confidence: float

    def to_dict(self) -> dict[str, Any]:
        """Plain values that `json.dumps` accepts."""
        return asdict(self)


def is_background(class_name: str) -> bool:
    """Whether a class's name says that it is not to be reported."""
    return "background" in class_name.lower() or class_name.lower().strip("_") == "silence"


def find_events(
    blocks: Iterable[np.ndarray],
    classify: Classify,
    description: Description,
    spec: AudioInput,
    hidden: set[str],
) -> Iterator[Event]:
    """The events in a stream of samples at the model's rate, but for the `hidden` classes."""
    found = stretches(blocks, spec.sampling_rate, spec.num_samples)
    return _join(_name(stretch, classify, description, spec, hidden) for stretch in found)


def _name(
    stretch: Stretch,
    classify: Classify,
    description: Description,
    spec: AudioInput,
    hidden: set[str],
) -> tuple[Event | None, bool]:
    """A stretch's event, if it is one, and whether it may carry on the one before."""
    rate = spec.sampling_rate
    allowed = set(description.class_names) if stretch.stands_out else set()
    may_be_event = allowed or description.steady_sounds.keys() - hidden
    spectrum = steady_spectrum(stretch.samples, rate) if may_be_event else None
    if spectrum is not None:
        allowed = {
            name
            for name, sound in description.steady_sounds.items()
            if np.abs(spectrum - sound["spectrum"]).mean() <= sound["tolerance"]
        }
    allowed -= hidden
    carries_on = stretch.continued or spectrum is not None
    if not allowed or is_silent(stretch.samples):
        return None, carries_on
    (outcome,) = classify([spec.decode(InMemory(stretch.samples))])
    label = description.class_names[outcome.likeliest]
    if outcome.no_answer or label not in allowed:
        return None, carries_on
    start, end = stretch.start / rate, (stretch.start + len(stretch.samples)) / rate
    return Event(round(start, 3), round(end, 3), label, outcome.confidence), carries_on


def _join(pieces: Iterable[tuple[Event | None, bool]]) -> Iterator[Event]:
    """Makes one event of the pieces of a long sound."""
    current = None
    for event, carries_on in pieces:
        if current and event and carries_on and _belong_together(current, event):
            confidence = max(current.confidence, event.confidence)
            current = Event(current.start, event.end, event.label, confidence)
            continue
        if current:
            yield current
        current = event
    if current:
        yield current


def _belong_together(first: Event, second: Event) -> bool:
    return first.label == second.label and second.start - first.end < _MAX_PAUSE_SECONDS
