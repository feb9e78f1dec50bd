"""What `cross_validate` found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .blocks import Block, Table, percent
from .evaluation import Evaluation


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation(Evaluation):
    """The answers of all folds together.

    Attributes:
        folds: The `Evaluation` of each fold.
    """

    folds: Sequence[Evaluation]

    @classmethod
    def of(cls, folds: Sequence[Evaluation]) -> "CrossValidation":
        """Joins the folds."""
        examples = [example for fold in folds for example in fold.examples]
        outcomes = [outcome for fold in folds for outcome in fold.outcomes]
        was_seen = [was_seen for fold in folds for was_seen in fold.was_seen]
        return cls(folds[0].classes, examples, outcomes, folds[0].input, was_seen, folds)

    def blocks(self) -> list[Block]:
        rows = [
            (number, fold.num_examples, percent(fold.accuracy))
            for number, fold in enumerate(self.folds, 1)
        ]
        return [*super().blocks(), Table("Folds", ("Fold", "Files", "Accuracy"), rows)]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"folds": [fold.to_dict() for fold in self.folds]}
