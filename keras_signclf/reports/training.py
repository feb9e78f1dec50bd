"""What `train` or `tune` reached."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ..core.progress import counted
from .blocks import Block, Table, percent
from .evaluation import Evaluation
from .pages import Page
from .result import Result
from .trial import Trial


@dataclass(frozen=True, repr=False, eq=False)
class TrainingResults(Result):
    """What `train` and `tune` leave in `model.results`.

    Attributes:
        model: The factory's name.
        num_examples: How many examples the model learned from.
        accuracy: On those examples, or on 2,000 of them at most.
        validation: The scores on the held-out examples, if there were any.
        history: Keras's logs by epoch.
        reason: Why "auto" chose this model.
        caveats: What limits the scores, such as copies that could not be held out.
        trials: A search's trials, the winner first.
    """

    model: str
    num_examples: int
    accuracy: float
    validation: Evaluation | None
    history: dict[str, list[float]]
    reason: str | None = None
    caveats: Sequence[str] = ()
    trials: Sequence[Trial] = ()

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        if self.validation:
            blocks += self.validation.headlines("Validation accuracy")
        blocks += self.caveats
        files = counted(self.num_examples, "file")
        blocks.append(f"Training accuracy {self.accuracy:.1%}: {self.model} learned from {files}.")
        if self.trials:
            blocks.append(
                "A searched validation score is optimistic, because the winner was picked on "
                "it. Evaluate on other files for a fair one."
            )
            blocks.append(self._trial_table())
        elif self.validation and not self.validation.group_accuracy:
            blocks.append(
                "New people or recordings may score lower. To hold whole ones out, use --groups."
            )
        return blocks + (self.validation.details() if self.validation else [])

    def page(self) -> Page:
        from .charts import draw_curves, draw_trials

        page = Page("Search" if self.trials else "Training", self.blocks())
        if self.validation:
            scores = self.validation.page()
            page.galleries, page.figures = scores.galleries, scores.figures
        page.figures["Loss"] = draw_curves(self.history, "loss")
        page.figures["Accuracy"] = draw_curves(self.history, "accuracy")
        if self.trials:
            page.figures["Trials"] = draw_trials(self.trials)
        return page

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "validation": self.validation and self.validation.to_dict(),
            "caveats": list(self.caveats),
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
