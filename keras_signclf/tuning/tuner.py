"""KerasTuner's oracles, made to start from the defaults and to survive a kill."""

import contextlib
import io
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras_tuner
from keras_tuner import HyperParameters, oracles

from ..core.private import SavesTrials, base_tuner, oracle_file, tuner_file
from ..core.writing import write_text
from ..reports.trial import Trial
from .directory import PROJECT

ORACLES = {
    "random": oracles.RandomSearchOracle,
    "bayesian": oracles.BayesianOptimizationOracle,
    "hyperband": oracles.HyperbandOracle,
}
OBJECTIVE = "score"
SETUP = "setup"
"""A fixed hyperparameter: the digest of the data and settings, by which a worker checks its own."""


def is_worker() -> bool:
    """Whether KerasTuner's variables make this process run trials for a chief."""
    is_chief = "chief" in os.environ.get("KERASTUNER_TUNER_ID", "")
    return "KERASTUNER_ORACLE_IP" in os.environ and not is_chief


def make_oracle(
    kind: str, space: HyperParameters, max_trials: int | None, epochs: int, seed: int
) -> keras_tuner.Oracle:
    """An oracle of `ORACLES` whose first trial has the defaults."""

    class Oracle(SavesTrials, ORACLES[kind]):  # type: ignore[valid-type, misc]
        def populate_space(self, trial_id: str) -> dict[str, Any]:
            if self.trials:
                return super().populate_space(trial_id)
            return {"status": "RUNNING", "values": {hp.name: hp.default for hp in space.space}}

        # KerasTuner writes in place, so that a kill can leave half a file.
        def save(self) -> None:
            write_text(oracle_file(self), json.dumps(self.get_state()))

        def save_trial(self, trial: Any, path: Path) -> None:
            write_text(path, json.dumps(trial.get_state()))

    options: dict[str, dict[str, Any]] = {
        "random": {},
        "bayesian": {"num_initial_points": 4},
        "hyperband": {"max_epochs": epochs},
    }
    oracle = Oracle(
        keras_tuner.Objective(OBJECTIVE, "max"),
        hyperparameters=space,
        seed=seed + 1,  # KerasTuner takes 0 for no seed.
        max_consecutive_failed_trials=sys.maxsize,
        **options[kind],
    )
    oracle.max_trials = max_trials
    return oracle


class Tuner(base_tuner()):  # type: ignore[misc]
    """Calls `run` for each trial. It keeps scores, and no checkpoints."""

    def __init__(self, oracle: Any, directory: Path, run: Callable[..., dict[str, float]]) -> None:
        with contextlib.redirect_stdout(io.StringIO()):  # It announces a reload on stdout.
            super().__init__(oracle, directory=str(directory), project_name=PROJECT)
        self._run = run
        oracle.verbose = 0
        self.save()  # KerasTuner resumes only once the tuner's own file exists.

    def run_trial(self, trial: Any) -> dict[str, float]:
        try:
            return self._run(trial.hyperparameters)
        except Exception as error:  # KerasTuner would print a traceback for each failure.
            self._error = f"{type(error).__name__}: {error}"
            return {OBJECTIVE: float("nan")}

    def on_trial_begin(self, trial: Any) -> None:
        self._error = ""

    def on_trial_end(self, trial: Any) -> None:
        if self._error:
            trial.status, trial.message = "FAILED", self._error
        super().on_trial_end(trial)

    def save(self) -> None:
        if not is_worker():
            self.oracle.save()
            write_text(tuner_file(self), json.dumps(self.get_state()))

    def trials(self) -> list[Trial]:
        """Every finished trial: the most accurate first, and of those the lowest loss."""
        trials = []
        for number, trial_id in enumerate(self.oracle.start_order, 1):
            trial = self.oracle.trials[trial_id]
            values = {
                name.removeprefix("tuner/"): value
                for name, value in trial.hyperparameters.values.items()
                if name == "tuner/epochs" or not (name == SETUP or name.startswith("tuner/"))
            }
            if trial.status == "COMPLETED":
                names = ("accuracy", "val_accuracy", "val_loss")
                scores = [float(trial.metrics.get_last_value(name)) for name in names]
                trials.append(Trial(number, values, *scores))  # type: ignore[arg-type]
            elif trial.status == "FAILED":
                trials.append(
                    Trial(number, values, error=trial.message or "It failed on a worker.")
                )
        return sorted(
            trials, key=lambda t: (bool(t.error), -(t.val_accuracy or 0), t.val_loss or 0)
        )
