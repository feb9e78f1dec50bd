"""`tune`: `train`, with a search before the final fit."""

import hashlib
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras_tuner import HyperParameters

from ..core import progress
from ..core.errors import InputError
from ..core.writing import PathLike, check_output
from ..kinds.inputs import check_range
from ..reports.training import Trial
from ..sources.finding import Data, Groups, name_of
from ..sources.splits import DEFAULT_FRACTION, Validation, find_training_examples, hold_out, split
from ..training.choosing import choose, first_candidate
from ..training.fitting import finish, usable
from ..training.job import Candidate, Job
from ..training.recipes import RECIPES
from ..tuning.directory import claim_directory, stored_setup
from ..tuning.spaces import settings
from ..tuning.trials import Trials
from ..tuning.tuner import ORACLES, SETUP, Tuner, is_worker, make_oracle
from .train import deliver

_DEFAULT_TRIALS = 10


def tune(
    data: Data,
    *,
    model: str = "auto",
    max_trials: int | None = None,
    tuner: str | None = None,
    hyperparameters: HyperParameters | None = None,
    directory: PathLike | None = None,
    validation: Validation = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    sampling_rate: int | None = None,
    duration: float | None = None,
    image_size: int | None = None,
    labels: str | None = None,
    groups: Groups = None,
    skip_bad: bool = False,
    seed: int = 0,
    callbacks: Sequence[keras.callbacks.Callback] | None = None,
    output: PathLike | None = None,
    report: PathLike | None = None,
    verbose: bool = True,
) -> keras.Model | None:
    """Searches the model's space, starting from `train`'s defaults, and refits the winner.

    Args:
        max_trials: 10 by default. Hyperband by default runs all its brackets.
        tuner: "bayesian", "random" or "hyperband". By default Bayesian, or random for a
            linear head, whose trials take less time than a Bayesian proposal.
        hyperparameters: Fixes or narrows some values, as in KerasTuner.
        directory: Keeps the trials, so that the same call resumes. By default nothing is kept.
        batch_size: Fixes the batch size.

    The other arguments are those of `train`.

    Returns:
        A `keras.Model`, with the trials in `results.trials`. A worker returns None.
    """
    check_output(output, ".keras")
    check_output(report, ".html")
    check_output(directory and Path(directory, "search.json"), ".json")
    check_range("max_trials", 1 if max_trials is None else max_trials, 1, 100_000)
    if tuner not in (None, *ORACLES):
        raise InputError(f"Expected `tuner` to be one of {', '.join(ORACLES)}, got {tuner!r}.")
    if not isinstance(model, str):
        raise InputError("Expected a factory's name as `model`: each trial needs a new model.")
    with progress.verbosity(verbose), tempfile.TemporaryDirectory() as scratch:
        examples, fraction = find_training_examples(data, validation, labels=labels, groups=groups)
        sizes = {"sampling_rate": sampling_rate, "duration": duration, "image_size": image_size}
        job = Job(examples, name_of(data), sizes, epochs, batch_size, skip_bad, seed)
        first = first_candidate(job, model)
        training, held_out = split(first.features.data, fraction, seed)
        folder = Path(scratch if directory is None or is_worker() else directory)
        if model == "auto" and (chosen := _chosen_before(folder, first)):
            choice = choose(job, chosen, job.candidate(chosen), training)
        else:
            choice = choose(job, model, first, training)
        if choice.reason:
            progress.note(choice.reason)
        candidate = choice.candidate
        sides = (training, held_out)
        if not len(held_out):
            sides = hold_out(candidate.features.data, training, DEFAULT_FRACTION, seed)
        sides = usable(choice.learner, sides[0]), sides[1]
        space = _space(candidate.model.name, hyperparameters, batch_size)
        kind = tuner or ("random" if candidate.recipe.is_frozen else "bayesian")
        trials = _search(job, candidate, sides, space, kind, max_trials, folder)
        if is_worker():
            return None
        if not trials or trials[0].error:
            raise InputError(f"Every trial failed. The first: {trials[0].error if trials else '?'}")
        space.values |= trials[0].values
        learner = candidate.learner(seed, **settings(candidate.model.name, space))
        epochs = epochs or candidate.recipe.epochs_for(len(training))
        history = finish(
            learner, training, held_out, epochs=epochs, seed=seed, callbacks=callbacks or ()
        )
        details = {"reason": choice.reason, "trials": trials}
        return deliver(learner, training, held_out, history, output, report, **details)


def _chosen_before(directory: Path, first: Candidate) -> str | None:
    """The model of a search that is resumed. Another release's `auto` may have chosen it."""
    name = (stored_setup(directory) or {}).get("model", [None])[0]
    return name if name in RECIPES and RECIPES[name].kind == first.recipe.kind else None


def _space(name: str, given: HyperParameters | None, batch_size: int | None) -> HyperParameters:
    space = given.copy() if given else HyperParameters()
    if batch_size:
        space.Fixed("batch_size", batch_size)
    settings(name, known := HyperParameters())
    if unknown := space.values.keys() - known.values.keys():
        raise InputError(f'{name} has no "{min(unknown)}". It has: {", ".join(known.values)}.')
    settings(name, space)
    return space


def _search(
    job: Job,
    candidate: Candidate,
    sides: tuple[np.ndarray, np.ndarray],
    space: HyperParameters,
    kind: str,
    max_trials: int | None,
    directory: Path,
) -> list[Trial]:
    data, epochs = candidate.features.data, job.epochs or candidate.recipe.epochs_for(len(sides[0]))
    rows = [[(data.digests[i], data.examples[i].label) for i in side] for side in sides]
    setup = {
        "data or split": _digest(rows),
        "model": [candidate.model.name, *data.input.shape, getattr(data.input, "sampling_rate", 0)],
        "search space": _digest(space.get_config()["space"]),
        "tuner": kind,
        "epochs": epochs,
        "seed": job.seed,
    }
    claim_directory(directory, setup)
    space = space.copy()
    space.Fixed(SETUP, _digest(setup))
    if max_trials is None and kind != "hyperband":
        max_trials = _DEFAULT_TRIALS

    trials = Trials(candidate, *sides, job.seed)

    def run(hp: HyperParameters) -> dict[str, float]:
        try:
            return trials.run(hp, hp.values.get("tuner/epochs", epochs))
        finally:
            advance(1)

    searcher = Tuner(make_oracle(kind, space, max_trials, epochs, job.seed), directory, run)
    if is_worker() and searcher.oracle.get_space().values.get(SETUP) != space.values[SETUP]:
        raise InputError("This worker's data or options differ from the chief's. Use the same.")
    done = 0 if is_worker() else len(searcher.trials())
    if done:
        progress.note(f"Resuming after {progress.counted(done, 'trial')} in {directory}.")
    with progress.bar("Searching", max_trials) as advance:
        advance(done)
        searcher.search()
    return [] if is_worker() else searcher.trials()


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
