"""The trade between keeping right answers and turning unknown inputs away."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.example import Example, is_background
from ..core.outcome import UNKNOWN, Outcome
from .blocks import Block, Table, percent

_THRESHOLDS_SHOWN = (0.9, 0.75, 0.5, 0.25, 0.1, 0.03)


@dataclass(frozen=True, eq=False)
class Rejection:
    """The `outcomes` of labelled examples, which `is_right` judges, and those of `unknowns`."""

    classes: Sequence[str]
    outcomes: Sequence[Outcome]
    is_right: np.ndarray
    unknowns: Sequence[tuple[Example, Outcome]]

    @property
    def accepted_accuracy(self) -> float:
        is_accepted = np.array([outcome.no_answer is None for outcome in self.outcomes])
        return float((self.is_right & is_accepted).mean())

    @property
    def unknown_rejected(self) -> float | None:
        return 1 - len(self.named_unknowns()) / len(self.unknowns) if self.unknowns else None

    def named_unknowns(self) -> list[tuple[Example, str]]:
        """The unknown inputs that got a class, each with a title, the most confident first."""
        return [
            (example, f"Taken for {self.classes[outcome.likeliest]} ({outcome.confidence:.0%})")
            for example, outcome in sorted(self.unknowns, key=lambda pair: -pair[1].confidence)
            if self._could_be_named(outcome) and outcome.no_answer is None
        ]

    def curve(self, thresholds: Sequence[float] = ()) -> tuple[np.ndarray, np.ndarray]:
        """The shares of unknowns turned away and of right answers kept, by default at any cut."""
        right = np.sort(
            [o.evenness for o, ok in zip(self.outcomes, self.is_right, strict=True) if ok]
        )
        named = np.sort([o.evenness for _, o in self.unknowns if self._could_be_named(o)])
        cuts = np.array(thresholds) if thresholds else np.unique([-1, *right, *named])
        rejected = 1 - np.searchsorted(named, cuts, "right") / len(self.unknowns)
        return rejected, np.searchsorted(right, cuts, "right") / len(self.outcomes)

    def sentences(self) -> list[Block]:
        sentences: list[Block] = []
        count = sum(outcome.no_answer == UNKNOWN for outcome in self.outcomes)
        if count or self.unknowns:
            sentences.append(
                f"With {count} turned away as unknown, {self.accepted_accuracy:.1%} are right and "
                "kept."
            )
        if self.unknowns:
            sentences.append(
                f"Of {len(self.unknowns)} files that are none of the classes, "
                f"{self.unknown_rejected:.1%} are turned away."
            )
        return sentences

    def table(self) -> Table:
        rows = [
            (threshold, percent(kept), percent(rejected))
            for threshold, rejected, kept in zip(
                _THRESHOLDS_SHOWN, *self.curve(_THRESHOLDS_SHOWN), strict=True
            )
        ]
        header = ("Threshold", "Right and kept", "Unknowns turned away")
        return Table("At other thresholds, the strictest last", header, rows)

    def _could_be_named(self, outcome: Outcome) -> bool:
        return outcome.has_scores and not is_background(self.classes[outcome.likeliest])
