"""The outcome of `train` or `tune`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from .evaluation import Evaluation
from .result import Block, Result, Table, percent


@dataclass(frozen=True)
class Trial:
    """One trial of a search, counted from 1. A trial that failed has an `error` and no scores."""

    number: int
    values: dict[str, Any]
    accuracy: float | None = None
    val_accuracy: float | None = None
    val_loss: float | None = None
    error: str | None = None


@dataclass(frozen=True, repr=False, eq=False)
class TrainingResults(Result):
    """What `train` and `tune` leave in `model.results`.

    Attributes:
        model: The factory's name.
        num_examples: How many the model learned from.
        accuracy: On those examples, or on 2,000 of them at most.
        validation: The scores on the held-out examples, if there were any.
        history: Keras's logs by epoch.
        reason: Why "auto" chose this model.
        trials: A search's trials, the winner first.
    """

    model: str
    num_examples: int
    accuracy: float
    validation: Evaluation | None
    history: dict[str, list[float]]
    reason: str | None = None
    trials: Sequence[Trial] = ()

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [
            f"Training accuracy {self.accuracy:.1%}: {self.model} learned from "
            f"{self.num_examples} files."
        ]
        if self.validation:
            blocks.insert(0, self.validation.headline("Validation accuracy"))
        if self.trials:
            blocks.append(
                "A searched validation score is optimistic, because the winner was picked on "
                "it. Evaluate on other files for a fair one."
            )
        elif self.validation and not self.validation.group_accuracy:
            blocks.append(
                "New people or recordings may score lower. To hold whole ones out, use --groups."
            )
        if self.trials:
            blocks.append(self._trial_table())
        return blocks + (self.validation.blocks()[1:] if self.validation else [])

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "validation": self.validation and self.validation.to_dict(),
            "trials": [asdict(trial) for trial in self.trials],
        }

    def _trial_table(self) -> Table:
        names = list(dict.fromkeys(name for trial in self.trials for name in trial.values))
        rows = [
            (
                trial.number,
                percent(trial.accuracy),
                "failed" if trial.error else percent(trial.val_accuracy),
                *map(_short, [trial.val_loss, *map(trial.values.get, names)]),
            )
            for trial in self.trials
        ]
        header = ("Trial", "Training", "Validation", "Loss", *names)
        return Table("Trials, the winner first", header, rows)


def _short(value: object) -> str:
    return "-" if value is None else f"{value:.3g}" if isinstance(value, float) else str(value)
