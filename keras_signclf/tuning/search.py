"""The search that `tune` runs between choosing a family and the final fit."""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from keras_tuner import HyperParameters

from ..core import progress
from ..core.errors import InputError, check_range
from ..core.writing import PathLike, check_output, using_temporary_folder
from ..models.family import FAMILIES, Family
from ..reports.trial import Trial
from ..sources.decoding import Decoded
from ..sources.splits import DEFAULT_FRACTION, Split, random_split, split
from ..training.learner import Learner
from ..training.out_of_fold import learnable
from ..training.selection import AUTO, Selection, Selector
from ..training.task import Task
from .directory import FORMAT_VERSION, claim_directory, stored_setup
from .format_1 import with_copies_of_format_1
from .format_2 import as_recorded_in_format_2
from .spaces import declare_settings
from .trials import Trials
from .tuner import ORACLES, SETUP, Tuner, is_worker, make_oracle

_DEFAULT_TRIALS, _MAX_TRIALS = 10, 100_000


@dataclass(frozen=True)
class Winner:
    """An untrained `learner` with the best settings, its `epochs`, and all `trials`, best first."""

    learner: Learner
    epochs: int
    trials: list[Trial]


@dataclass(frozen=True)
class Search:
    """The arguments of `tune` that concern the search."""

    tuner: str | None
    max_trials: int | None
    hyperparameters: HyperParameters | None
    directory: PathLike | None

    def __post_init__(self) -> None:
        check_output(self.directory and Path(self.directory, "search.json"), ".json")
        if self.max_trials is not None:
            check_range("max_trials", self.max_trials, 1, _MAX_TRIALS)
        if self.tuner not in (None, *ORACLES):
            raise InputError(
                f"Expected `tuner` to be one of {', '.join(ORACLES)}, got {self.tuner!r}."
            )

    def stored_family(self, model: str) -> str:
        """In place of "auto", the family that a resumed search chose."""
        return self._stored().get("model", [model])[0] if model == AUTO else model

    def select(self, task: Task, model: str) -> tuple[Selection, Split]:
        """The family to search, and the split. A resumed search keeps those that it had."""
        # Another release may have sized the model's input otherwise, and chosen another family.
        _, *shape, rate = self._stored().get("model", [None, 0])
        if rate and "duration" in task.kind.size_options:
            task.options = replace(
                task.options,
                sampling_rate=task.options.sampling_rate or rate,
                duration=task.options.duration or shape[0] / rate,
            )
        elif shape and "image_size" in task.kind.size_options and not task.options.image_size:
            task.options = replace(task.options, image_size=shape[-3:-1])
        if (earlier := FAMILIES.get(self.stored_family(model))) and earlier.kind == task.kind.name:
            model = earlier.name
        selector = Selector(task, model)
        sides = split(
            self._to_split(selector.first.features.data), task.fraction, task.options.seed
        )
        return selector.select(sides.training), sides

    def run(self, task: Task, learner: Learner, sides: Split) -> Winner | None:
        """Runs the trials. A worker only reports to its chief, and so returns None."""
        family, options = FAMILIES[learner.parts.family_name], task.options
        space = self._space(family, options.batch_size)
        learner.prepare(sides.training)
        compared = self._sides_to_compare_on(learner, sides, options.seed)
        trials = Trials(task, learner, learnable(learner, compared.training), compared.validation)
        if self._format < 3:
            compared = as_recorded_in_format_2(learner, compared)
        with self._folder() as folder:
            finished = self._run_trials(trials, compared, space, folder)
        if is_worker():
            return None
        if not finished or finished[0].error:
            raise InputError(
                f"Every trial failed. The first: {finished[0].error if finished else '?'}"
            )
        space.values |= finished[0].values
        epochs = options.epochs or learner.recipe.epochs_for(len(sides.training))
        return Winner(task.variant(learner, **declare_settings(family, space)), epochs, finished)

    def _stored(self) -> dict[str, Any]:
        if self.directory is None or is_worker():
            return {}
        return stored_setup(Path(self.directory)) or {}

    @property
    def _format(self) -> int:
        return self._stored().get("format_version", FORMAT_VERSION)

    def _to_split(self, data: Decoded) -> Decoded:
        if self._format < 3:
            data = replace(data, originals=())
        return with_copies_of_format_1(data) if self._format == 1 else data

    def _sides_to_compare_on(self, learner: Learner, sides: Split, seed: int) -> Split:
        if not len(sides.validation):
            data = self._to_split(learner.features.data)
            sides = random_split(data, sides.training, DEFAULT_FRACTION, seed)
        if not len(sides.validation):
            raise InputError(f"A search needs files to compare its trials on. {sides.caveat}")
        return sides

    def _space(self, family: Family, batch_size: int | None) -> HyperParameters:
        space = self.hyperparameters.copy() if self.hyperparameters else HyperParameters()
        if batch_size:
            space.Fixed("batch_size", batch_size)
        declare_settings(family, known := HyperParameters())
        if unknown := space.values.keys() - known.values.keys():
            raise InputError(
                f'{family.name} has no "{min(unknown)}". It has: {", ".join(known.values)}.'
            )
        declare_settings(family, space)
        return space

    @contextmanager
    def _folder(self) -> Iterator[Path]:
        if self.directory is not None and not is_worker():
            yield Path(self.directory)
            return
        with using_temporary_folder(), tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch)

    def _run_trials(
        self, trials: Trials, sides: Split, space: HyperParameters, folder: Path
    ) -> list[Trial]:
        learner, options = trials.learner, trials.task.options
        kind = self.tuner or ("random" if learner.is_linear else "bayesian")
        max_trials = self.max_trials or (None if kind == "hyperband" else _DEFAULT_TRIALS)
        epochs = options.epochs or learner.recipe.epochs_for(len(sides.training))
        setup = _setup(trials, sides, space, kind, epochs)
        claim_directory(folder, setup)
        space = space.copy()
        space.Fixed(SETUP, _digest(setup))

        def run_trial(hp: HyperParameters) -> dict[str, float]:
            try:
                return trials.run(hp, hp.values.get("tuner/epochs", epochs))
            finally:
                advance(1)

        tuner = Tuner(make_oracle(kind, space, max_trials, epochs, options.seed), folder, run_trial)
        if is_worker() and tuner.oracle.get_space().values.get(SETUP) != space.values[SETUP]:
            raise InputError("This worker's data or options differ from the chief's. Use the same.")
        num_done = 0 if is_worker() else len(tuner.trials())
        if num_done:
            progress.note(f"Resuming after {progress.counted(num_done, 'trial')} in {folder}.")
        with progress.bar("Searching", max_trials) as advance:
            advance(num_done)
            tuner.search()
        return [] if is_worker() else tuner.trials()


def _setup(
    trials: Trials, sides: Split, space: HyperParameters, kind: str, epochs: int
) -> dict[str, Any]:
    """All that two runs must share for their trials to be comparable."""
    data = trials.learner.features.data
    files = [
        [(data.digests[index], data.examples[index].label) for index in side]
        for side in (sides.training, sides.validation)
    ]
    rate = data.input.sizes.get("sampling_rate", 0)
    return {
        "data or split": _digest(files),
        "model": [trials.learner.parts.family_name, *data.input.shape, rate],
        "search space": _digest(space.get_config()["space"]),
        "tuner": kind,
        "epochs": epochs,
        "seed": trials.task.options.seed,
    }


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
