"""Scores of the events that a model finds in annotated recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..core.description import ModelInput
from ..core.example import Example, Recording, Stretch
from ..core.progress import counted
from .blocks import Block, Table, percent
from .event import Event
from .matching import Counts, Matching, match_events
from .pages import Page, cards_for
from .result import Result

_MARGIN_SECONDS = 0.25  # Played on each side of a mistake.


@dataclass(frozen=True, repr=False, eq=False)
class EventEvaluation(Result):
    """How a model did on annotated recordings.

    An event is a hit if it overlaps an annotation of its class that no other event has found.

    Attributes:
        classes: Those that are reported as events.
        recordings: What was scanned.
        events: By threshold and by recording, what was found.
        threshold: The model's own, at which all other attributes hold.
        input: The model's input.
        num_seen: How many of the recordings the model was trained on.
    """

    classes: Sequence[str]
    recordings: Sequence[Recording]
    events: Mapping[float, Mapping[Recording, Sequence[Event]]]
    threshold: float
    input: ModelInput
    num_seen: int

    @property
    def hours(self) -> float:
        """The length of all recordings."""
        return sum(recording.duration for recording in self.recordings) / 3600

    @property
    def total(self) -> Counts:
        """The `hits`, `misses` and `false_alarms`, with `precision`, `recall` and `f1`."""
        return self._matchings[self.threshold].counts()

    @property
    def by_class(self) -> dict[str, Counts]:
        """The same for each class."""
        return {name: self._matchings[self.threshold].counts(name) for name in self.classes}

    @property
    def by_threshold(self) -> dict[float, Counts]:
        """The same at other thresholds."""
        return {threshold: matching.counts() for threshold, matching in self._matchings.items()}

    @property
    def false_alarms_per_hour(self) -> float:
        """Events that are no hit, those with the wrong class too."""
        return self.total.false_alarms / self.hours

    def blocks(self) -> list[Block]:
        total, recordings = self.total, counted(len(self.recordings), "recording")
        blocks: list[Block] = []
        if self.num_seen:
            blocks.append(
                f"The model was trained on {self.num_seen} of the {recordings}, so these scores "
                "are higher than on new ones."
            )
        blocks += [
            f"F1 {percent(total.f1)}: found {total.hits} of {total.hits + total.misses} events in "
            f"{recordings} of {60 * self.hours:.1f} minutes, with "
            f"{counted(total.false_alarms, 'false alarm')} "
            f"({self.false_alarms_per_hour:.1f} an hour)."
        ]
        scores = ("Precision", "Recall", "F1", "False alarms an hour")
        rows = [(name, c.hits + c.misses, *self._cells(c)) for name, c in self.by_class.items()]
        blocks.append(Table("Classes", ("Class", "Events", *scores), rows))
        marks = {self.threshold: " (the model's own)"}
        others = [
            (f"{t:g}{marks.get(t, '')}", *self._cells(c)) for t, c in self.by_threshold.items()
        ]
        return [*blocks, Table("Thresholds (scan --threshold)", ("Threshold", *scores), others)]

    def page(self) -> Page:
        from .charts import draw_thresholds

        page, matching = Page("Evaluation", self.blocks()), self._matchings[self.threshold]
        alarms = sorted(matching.false_alarms, key=lambda pair: -pair[1].confidence)
        galleries = {
            "The most confident false alarms": [
                (self._around(recording, event), f"{event.label} ({event.confidence:.0%})")
                for recording, event in alarms
            ],
            "Missed events": [
                (self._around(recording, event), event.label)
                for recording, event in matching.misses
            ],
        }
        for title, titled in galleries.items():
            if cards := cards_for(titled, self.input.sizes.get("sampling_rate")):
                page.galleries[f"{title} ({len(cards)} of {len(titled)})"] = cards
        page.figures["Scores by threshold"] = draw_thresholds(self.by_threshold, self.threshold)
        return page

    def to_dict(self) -> dict[str, Any]:
        return self._plain(self.total) | {
            "threshold": self.threshold,
            "hours": self.hours,
            "num_recordings": len(self.recordings),
            "num_seen": self.num_seen,
            "by_class": {name: self._plain(counts) for name, counts in self.by_class.items()},
            "by_threshold": [
                {"threshold": threshold} | self._plain(counts)
                for threshold, counts in self.by_threshold.items()
            ],
        }

    @cached_property
    def _matchings(self) -> dict[float, Matching]:
        return {
            threshold: match_events(self.recordings, self.events[threshold], self.classes)
            for threshold in sorted(self.events)
        }

    def _cells(self, counts: Counts) -> list[str]:
        shares = map(percent, (counts.precision, counts.recall, counts.f1))
        return [*shares, f"{counts.false_alarms / self.hours:.1f}"]

    def _plain(self, counts: Counts) -> dict[str, Any]:
        return vars(counts) | {
            "precision": counts.precision,
            "recall": counts.recall,
            "f1": counts.f1,
            "false_alarms_per_hour": counts.false_alarms / self.hours,
        }

    def _around(self, recording: Recording, event: Any) -> Example:
        start = max(0, event.start - _MARGIN_SECONDS)
        end = min(recording.duration, event.end + _MARGIN_SECONDS)
        return Example(Stretch(recording, start, end), self.input.kind, event.label)
