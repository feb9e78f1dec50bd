"""Scores of a model's answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.example import Example, natural_order
from ..kinds.inputs import ModelInput
from .result import Block, Result, Table, percent

NO_ANSWER = "no answer"
_UNEQUAL = 1.2  # The largest class over the smallest, from which balanced accuracy is shown.
_MAX_GROUPS_SHOWN = 30


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Result):
    """How a model did on labelled examples.

    Attributes:
        classes: The model's class names.
        examples: What was scored.
        probabilities: (examples, classes). A row is NaN where the model gave no answer.
        input: The model's input.
    """

    classes: Sequence[str]
    examples: Sequence[Example]
    probabilities: np.ndarray
    input: ModelInput

    @cached_property
    def labels(self) -> np.ndarray:
        numbers = {name: number for number, name in enumerate(self.classes)}
        return np.array([numbers[example.label] for example in self.examples])

    @cached_property
    def predictions(self) -> np.ndarray:
        """Class numbers. No answer is the number after the last class."""
        unanswered = np.isnan(self.probabilities[:, 0])
        return np.where(unanswered, len(self.classes), self.probabilities.argmax(axis=1))

    @property
    def num_examples(self) -> int:
        return len(self.examples)

    @property
    def num_unanswered(self) -> int:
        return int((self.predictions == len(self.classes)).sum())

    @property
    def accuracy(self) -> float:
        return float((self.predictions == self.labels).mean())

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval of the accuracy."""
        share, pull = self.accuracy, 1.959964**2 / self.num_examples
        spread = (pull * share * (1 - share) + pull**2 / 4) ** 0.5
        low, high = ((share + pull / 2 + sign * spread) / (1 + pull) for sign in (-1, 1))
        return max(0.0, min(low, share)), min(1.0, max(high, share))

    @cached_property
    def confusion(self) -> np.ndarray:
        """True classes by answers. If some files got no answer, a last column counts them."""
        counts = np.zeros((len(self.classes), len(self.answers)), int)
        np.add.at(counts, (self.labels, self.predictions), 1)
        return counts

    @property
    def answers(self) -> list[str]:
        """The names of the columns of `confusion`."""
        return [*self.classes, NO_ANSWER] if self.num_unanswered else list(self.classes)

    @property
    def precision(self) -> dict[str, float | None]:
        """For each class, or None if it was never the answer."""
        return self._hits_over(self.confusion.sum(axis=0))

    @property
    def recall(self) -> dict[str, float | None]:
        """For each class, or None if it has no examples."""
        return self._hits_over(self.confusion.sum(axis=1))

    @property
    def balanced_accuracy(self) -> float:
        return float(np.mean([share for share in self.recall.values() if share is not None]))

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy, in ten equal bins of confidence."""
        answered = self.predictions < len(self.classes)
        confidence = self.probabilities[answered].max(axis=1)
        gaps = confidence - (self.predictions == self.labels)[answered]
        sums = np.bincount(np.minimum(confidence * 10, 9).astype(int), gaps)
        return float(np.abs(sums).sum() / max(1, answered.sum()))

    @property
    def group_accuracy(self) -> dict[str, float]:
        outcomes: dict[str, list[bool]] = {}
        for example, is_right in zip(self.examples, self.predictions == self.labels, strict=True):
            if example.group is not None:
                outcomes.setdefault(example.group, []).append(is_right)
        return {key: float(np.mean(outcomes[key])) for key in sorted(outcomes, key=natural_order)}

    @property
    def mistakes(self) -> list[tuple[Example, str, float | None]]:
        """Each wrong example with its answer and confidence, the most confident first."""
        confidence, answers = np.nan_to_num(self.probabilities.max(axis=1)), self.answers
        wrong = np.flatnonzero(self.predictions != self.labels).tolist()
        return [
            (self.examples[i], answers[self.predictions[i]], float(confidence[i]) or None)
            for i in sorted(wrong, key=lambda i: -confidence[i])
        ]

    def headline(self, what: str = "Accuracy") -> str:
        low, high = self.interval
        text = f"{what} {self.accuracy:.1%} (95% interval {low:.1%} to {high:.1%})"
        counts = np.unique(self.labels, return_counts=True)[1]
        if counts.max() >= _UNEQUAL * counts.min():
            text += f", balanced accuracy {self.balanced_accuracy:.1%},"
        return f"{text} on {self.num_examples} {self.input.kind}s."

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [self.headline()]
        if self.num_unanswered:
            why = "are silent" if self.input.kind == "sound" else "show no hand"
            blocks.append(f"{self.num_unanswered} {why}, got no answer, and count as wrong.")
        blocks.append(f"Confidence is {100 * self.calibration_error:.1f} points from accuracy.")
        precision, recall = self.precision, self.recall
        rows = list(zip(self.classes, self.confusion, strict=True))
        by_class = [(c, row.sum(), percent(precision[c]), percent(recall[c])) for c, row in rows]
        blocks.append(Table("Classes", ("Class", "Files", "Precision", "Recall"), by_class))
        # Long names would make the matrix too wide to read, so its columns are numbered.
        numbered = sum(map(len, self.classes)) > 50
        columns = [f"#{n + 1}" if numbered else name for n, name in enumerate(self.classes)]
        matrix = [
            (f"{column} {name}" if numbered else name, *row)
            for column, (name, row) in zip(columns, rows, strict=True)
        ]
        header = ("True class", *columns, *self.answers[len(columns) :])
        blocks.append(Table("Confusion (columns are answers)", header, matrix))
        if groups := sorted(self.group_accuracy.items(), key=lambda item: item[1]):
            shown = [(name, percent(share)) for name, share in groups[:_MAX_GROUPS_SHOWN]]
            blocks.append(Table("Groups, the hardest first", ("Group", "Accuracy"), shown))
        return blocks

    def to_dict(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "interval": list(self.interval),
            "balanced_accuracy": self.balanced_accuracy,
            "calibration_error": self.calibration_error,
            "num_examples": self.num_examples,
            "num_unanswered": self.num_unanswered,
            "classes": list(self.classes),
            "precision": self.precision,
            "recall": self.recall,
            "confusion": self.confusion.tolist(),
            "group_accuracy": self.group_accuracy,
        }

    def _hits_over(self, totals: np.ndarray) -> dict[str, float | None]:
        pairs = zip(self.classes, self.confusion.diagonal(), totals, strict=False)
        return {name: float(hits / total) if total else None for name, hits, total in pairs}


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation(Evaluation):
    """The answers of all folds together, and the `Evaluation` of each of the `folds`."""

    folds: Sequence[Evaluation]

    @classmethod
    def of(cls, folds: Sequence[Evaluation]) -> "CrossValidation":
        examples = [example for fold in folds for example in fold.examples]
        probabilities = np.concatenate([fold.probabilities for fold in folds])
        return cls(folds[0].classes, examples, probabilities, folds[0].input, folds)

    def blocks(self) -> list[Block]:
        rows = [(n + 1, f.num_examples, percent(f.accuracy)) for n, f in enumerate(self.folds)]
        return [*super().blocks(), Table("Folds", ("Fold", "Files", "Accuracy"), rows)]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"folds": [fold.to_dict() for fold in self.folds]}
