"""Scores of a model's answers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..core.description import ModelInput
from ..core.example import Example, natural_order
from ..core.outcome import Outcome
from ..core.progress import counted
from .blocks import Block, Table, percent
from .pages import Page, cards_for
from .rejection import Rejection
from .result import MAX_ROWS_PRINTED, Result

NO_ANSWER = "no answer"
_UNEQUAL = 1.2  # The largest class over the smallest, from which balanced accuracy is shown.
_ONE_SIDED_5_PERCENT = 1.645  # Standard deviations.
_NUM_CONFIDENCE_BINS = 10
_MAX_GROUPS_SHOWN, _MAX_CLASSES_IN_MATRIX, _NUM_CONFUSIONS_SHOWN = 30, 30, 20
_MAX_HEADER_CHARACTERS = 50


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Result):
    """How a model did on labelled examples.

    Attributes:
        classes: The model's class names.
        examples: What was scored.
        outcomes: What the model made of each.
        input: The model's input.
        was_seen: For each example, whether the model was trained on it or on a copy of it.
        unknowns: Inputs that are none of the classes, each with what the model made of it.
    """

    classes: Sequence[str]
    examples: Sequence[Example]
    outcomes: Sequence[Outcome]
    input: ModelInput
    was_seen: Sequence[bool]
    unknowns: Sequence[tuple[Example, Outcome]] = field(default=(), kw_only=True)

    @cached_property
    def labels(self) -> np.ndarray:
        """The number of each example's true class."""
        numbers = {name: number for number, name in enumerate(self.classes)}
        return np.array([numbers[example.label] for example in self.examples])

    @cached_property
    def predictions(self) -> np.ndarray:
        """The number of each likeliest class. Nothing to classify is the number after the last."""
        return np.array([o.likeliest if o.has_scores else len(self.classes) for o in self.outcomes])

    @property
    def probabilities(self) -> np.ndarray:
        """The model's outputs, (examples, classes)."""
        return np.array([outcome.probabilities for outcome in self.outcomes])

    @property
    def num_examples(self) -> int:
        """How many examples were scored."""
        return len(self.examples)

    @property
    def num_unanswered(self) -> int:
        """How many hold nothing to classify."""
        return sum(not outcome.has_scores for outcome in self.outcomes)

    @property
    def num_seen(self) -> int:
        """How many are training files or their copies."""
        return int(sum(self.was_seen))

    @cached_property
    def unseen(self) -> "Evaluation | None":
        """The scores without training files and their copies, or None if that leaves nothing."""
        kept = [index for index, was_seen in enumerate(self.was_seen) if not was_seen]
        examples, outcomes = [self.examples[i] for i in kept], [self.outcomes[i] for i in kept]
        if not kept:
            return None
        return Evaluation(self.classes, examples, outcomes, self.input, [False] * len(kept))

    @property
    def accuracy(self) -> float:
        """The share of all examples whose likeliest class is right."""
        return float(self._is_right.mean())

    @property
    def accepted_accuracy(self) -> float:
        """The share of all examples that is right and not turned away as unknown."""
        return self._rejection.accepted_accuracy

    @property
    def unknown_rejected(self) -> float | None:
        """The share of the `unknowns` that gets no class, or None if there are none."""
        return self._rejection.unknown_rejected

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval of the accuracy."""
        from scipy.stats import binomtest

        test = binomtest(int(self._is_right.sum()), self.num_examples)
        low, high = test.proportion_ci(method="wilson")
        return float(low), float(high)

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
        """The mean recall of the classes that have examples."""
        return float(np.mean([share for share in self.recall.values() if share is not None]))

    @property
    def is_guessing(self) -> bool:
        """Whether answers that ignore the input could have reached this balanced accuracy."""
        present, sizes = np.unique(self.labels, return_counts=True)
        if len(present) < 2 or self._is_right.all():
            return False
        # For such answers, a class's recall is the share of all answers that name it.
        shares = self.confusion.sum(axis=0)[present] / self.num_examples
        deviation = np.sqrt(np.sum(shares * (1 - shares) / sizes)) / len(present)
        gain = self.balanced_accuracy - shares.mean()
        return bool(gain <= _ONE_SIDED_5_PERCENT * deviation + 1e-9)

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy, in ten equal bins of confidence."""
        is_answered = np.array([outcome.no_answer is None for outcome in self.outcomes])
        confidence = self.probabilities[is_answered].max(axis=1)
        bins = np.minimum(confidence * _NUM_CONFIDENCE_BINS, _NUM_CONFIDENCE_BINS - 1).astype(int)
        gaps = np.bincount(bins, confidence - self._is_right[is_answered])
        return float(np.abs(gaps).sum() / max(1, is_answered.sum()))

    @property
    def group_accuracy(self) -> dict[str, float]:
        """The accuracy for each speaker, signer or recording."""
        results = defaultdict(list)
        for example, is_right in zip(self.examples, self._is_right, strict=True):
            if example.group is not None:
                results[example.group].append(is_right)
        return {key: float(np.mean(results[key])) for key in sorted(results, key=natural_order)}

    @property
    def mistakes(self) -> list[tuple[Example, str, float | None]]:
        """Each wrong example with its answer and confidence, the most confident first."""
        answers, mistakes = self.answers, []
        for index in np.flatnonzero(~self._is_right).tolist():
            outcome = self.outcomes[index]
            confidence = outcome.confidence if outcome.has_scores else None
            mistakes.append((self.examples[index], answers[self.predictions[index]], confidence))
        return sorted(mistakes, key=lambda mistake: -(mistake[2] or 0))

    def headlines(self, what: str = "Accuracy") -> list[str]:
        """The score, after whatever a reader must know first."""
        if not self.num_seen:
            return [*self._guessing(), self._score(what)]
        files = counted(self.num_examples, self.input.kind)
        if self.unseen is None:
            return [
                f"The model was trained on all {files}, or on copies of them, so this score says "
                "nothing about new ones.",
                *self._guessing(),
                self._score(what),
            ]
        return [
            *self.unseen._guessing(),
            self.unseen._score(what, f"new {self.input.kind}"),
            f"The model was trained on the other {self.num_seen}, or on copies of them. With "
            f"those, it gets {self.accuracy:.1%} of {files}, which the figures below include.",
        ]

    def details(self) -> list[Block]:
        """All that follows the headlines."""
        reasons = Counter(outcome.no_answer for outcome in self.outcomes if outcome.no_answer)
        blocks: list[Block] = self._rejection.sentences()
        blocks += [
            f"Files that {no_answer.phrase} get no answer, and count as wrong: {count} here."
            for no_answer, count in reasons.items()
            if not no_answer.has_scores
        ]
        blocks.append(f"Calibration error: {100 * self.calibration_error:.1f} points.")
        if self.unknowns:
            blocks.append(self._rejection.table())
        blocks += [self._class_table(), self._confusion_table()]
        if groups := sorted(self.group_accuracy.items(), key=lambda item: item[1]):
            shown = [(name, percent(share)) for name, share in groups[:_MAX_GROUPS_SHOWN]]
            blocks.append(Table("Groups, the hardest first", ("Group", "Accuracy"), shown))
        return blocks

    def blocks(self) -> list[Block]:
        return [*self.headlines(), *self.details()]

    def page(self) -> Page:
        from .charts import draw_confusion, draw_rejection

        page, mistakes = Page("Evaluation", self.blocks()), self.mistakes
        outcomes = dict([*zip(self.examples, self.outcomes, strict=True), *self.unknowns])
        titled = [
            (example, _mistake_title(example, answer, outcomes[example]))
            for example, answer, _ in mistakes
        ]
        rate = self.input.sizes.get("sampling_rate")
        if cards := cards_for(titled, rate, outcomes):
            page.galleries[f"The most confident mistakes ({len(cards)} of {len(mistakes)})"] = cards
        if self.unknowns:
            named = self._rejection.named_unknowns()
            if cards := cards_for(named, rate, outcomes):
                page.galleries[
                    f"Unknown inputs that got a class ({len(cards)} of {len(named)})"
                ] = cards
            page.figures["Right answers kept against unknowns turned away"] = draw_rejection(
                *self._rejection.curve(), (self.unknown_rejected or 0, self.accepted_accuracy)
            )
        page.figures["Confusion matrix"] = draw_confusion(
            self.confusion, self.classes, self.answers
        )
        return page

    def to_dict(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "accepted_accuracy": self.accepted_accuracy,
            "unknown_rejected": self.unknown_rejected,
            "interval": list(self.interval),
            "balanced_accuracy": self.balanced_accuracy,
            "is_guessing": self.is_guessing,
            "calibration_error": self.calibration_error,
            "num_examples": self.num_examples,
            "num_unanswered": self.num_unanswered,
            "num_seen": self.num_seen,
            "unseen_accuracy": self.unseen.accuracy if self.unseen else None,
            "classes": list(self.classes),
            "precision": self.precision,
            "recall": self.recall,
            "confusion": self.confusion.tolist(),
            "group_accuracy": self.group_accuracy,
        }

    @property
    def _is_right(self) -> np.ndarray:
        return self.predictions == self.labels

    @cached_property
    def _rejection(self) -> Rejection:
        return Rejection(self.classes, self.outcomes, self._is_right, self.unknowns)

    def _score(self, what: str, noun: str | None = None) -> str:
        low, high = self.interval
        text = f"{what} {self.accuracy:.1%} (95% interval {low:.1%} to {high:.1%})"
        sizes = np.unique(self.labels, return_counts=True)[1]
        if sizes.max() >= _UNEQUAL * sizes.min():
            text += f", balanced accuracy {self.balanced_accuracy:.1%},"
        return f"{text} on {counted(self.num_examples, noun or self.input.kind)}."

    def _guessing(self) -> list[str]:
        if not self.is_guessing:
            return []
        sizes = np.bincount(self.labels)
        return [
            "On these files the model is no better than guessing: always answering "
            f'"{self.classes[int(sizes.argmax())]}" would get {sizes.max() / sizes.sum():.1%}.'
        ]

    def _hits_over(self, totals: np.ndarray) -> dict[str, float | None]:
        columns = zip(self.classes, self.confusion.diagonal(), totals, strict=False)
        return {name: float(hits / total) if total else None for name, hits, total in columns}

    def _class_table(self) -> Table:
        precision, recall = self.precision, self.recall
        sizes = dict(zip(self.classes, self.confusion.sum(axis=1), strict=True))
        title, names = "Classes", list(self.classes)
        if len(names) > MAX_ROWS_PRINTED:
            title = "Classes, the hardest first"
            names.sort(key=lambda name: (not sizes[name], recall[name] or 0))
        rows = [
            (name, sizes[name], percent(precision[name]), percent(recall[name])) for name in names
        ]
        return Table(title, ("Class", "Files", "Precision", "Recall"), rows)

    def _confusion_table(self) -> Table:
        if len(self.classes) > _MAX_CLASSES_IN_MATRIX:
            pairs = Counter((example.label, answer) for example, answer, _ in self.mistakes)
            commonest = [(*pair, count) for pair, count in pairs.most_common(_NUM_CONFUSIONS_SHOWN)]
            return Table("The commonest mistakes", ("True class", "Answer", "Files"), commonest)
        columns = names = list(self.classes)
        if sum(map(len, names)) > _MAX_HEADER_CHARACTERS:  # The matrix would be too wide to read.
            columns = [f"#{number + 1}" for number in range(len(names))]
            names = [f"{column} {name}" for column, name in zip(columns, names, strict=True)]
        rows = [(name, *counts) for name, counts in zip(names, self.confusion, strict=True)]
        header = ("True class", *columns, *self.answers[len(columns) :])
        return Table("Confusion (columns are answers)", header, rows)


def _mistake_title(example: Example, answer: str, outcome: Outcome) -> str:
    if not outcome.has_scores:
        return f"{example.label}, {answer}"
    if outcome.no_answer:
        return f"{example.label}, turned away, and most like {answer}"
    return f"{example.label}, taken for {answer} ({outcome.confidence:.0%})"
