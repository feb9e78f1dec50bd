"""Pairing found events with annotated ones."""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ..core.example import Annotation, Recording
from .event import Event


@dataclass(frozen=True)
class Counts:
    """Of events. A score is None where there is nothing to divide by."""

    hits: int
    misses: int
    false_alarms: int

    @property
    def precision(self) -> float | None:
        """The share of the found events that is right."""
        return _share(self.hits, self.false_alarms)

    @property
    def recall(self) -> float | None:
        """The share of the annotated events that is found."""
        return _share(self.hits, self.misses)

    @property
    def f1(self) -> float | None:
        """The harmonic mean of the two."""
        return _share(2 * self.hits, self.misses + self.false_alarms)


@dataclass(frozen=True)
class Matching:
    """The events of each sort, each with its recording."""

    hits: list[tuple[Recording, Event]] = field(default_factory=list)
    misses: list[tuple[Recording, Annotation]] = field(default_factory=list)
    false_alarms: list[tuple[Recording, Event]] = field(default_factory=list)

    def counts(self, label: str | None = None) -> Counts:
        """Of one class, or of all."""
        sorts = vars(self).values()
        return Counts(*(sum(label in (None, event.label) for _, event in sort) for sort in sorts))


def match_events(
    recordings: Sequence[Recording],
    found: Mapping[Recording, Sequence[Event]],
    classes: Collection[str],
) -> Matching:
    """Gives each event the earliest free annotation of its class that it overlaps."""
    matching = Matching()
    for recording in recordings:
        waiting: dict[str, deque[Annotation]] = defaultdict(deque)
        for annotation in recording.annotations:
            if annotation.label in classes:
                waiting[annotation.label].append(annotation)
        for event in sorted(found[recording], key=lambda event: event.start):
            own = waiting[event.label]
            while own and own[0].end <= event.start:
                matching.misses.append((recording, own.popleft()))
            if own and own[0].start < event.end:
                own.popleft()
                matching.hits.append((recording, event))
            else:
                matching.false_alarms.append((recording, event))
        matching.misses.extend((recording, each) for own in waiting.values() for each in own)
    return matching


def _share(part: int, rest: int) -> float | None:
    return part / (part + rest) if part + rest else None
