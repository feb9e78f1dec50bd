"""`tune`: `train`, with a search before the final fit."""

import gc
import hashlib
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras_tuner import HyperParameters

from .. import progress
from ..errors import InputError
from ..media.inputs import check_range
from ..reports.training import Trial
from ..sources.finding import Data, Groups, name_of
from ..sources.splits import DEFAULT_FRACTION, Validation, find_training_examples, hold_out, split
from ..training.calibration import cross_entropy, fit_temperature
from ..training.choosing import choose, first_candidate
from ..training.fitting import finish, usable
from ..training.job import Candidate, Job
from ..training.verb import deliver
from ..writing import PathLike, check_output
from .spaces import settings
from .tuner import OBJECTIVE, ORACLES, SETUP, Tuner, claim_directory, is_worker, make_oracle

_DEFAULT_TRIALS = 10
_MAX_TRAINING_SCORED = 1000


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
        folder = Path(scratch if directory is None or is_worker() else directory)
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

    def run(hp: HyperParameters) -> dict[str, float]:
        try:
            return _run_trial(candidate, hp, sides, hp.values.get("tuner/epochs", epochs), job.seed)
        finally:
            advance(1)

    searcher = Tuner(make_oracle(kind, space, max_trials, epochs, job.seed), directory, run)
    if is_worker() and searcher.oracle.get_space().values.get(SETUP) != space.values[SETUP]:
        raise InputError("This worker's data or options differ from the chief's. Use the same.")
    done = 0 if is_worker() else len(searcher.trials())
    if done:
        progress.note(f"Resuming after {done} trial(s) in {directory}.")
    with progress.bar("Searching", max_trials) as advance:
        advance(done)
        searcher.search()
    return [] if is_worker() else searcher.trials()


def _run_trial(
    candidate: Candidate,
    hp: HyperParameters,
    sides: tuple[np.ndarray, np.ndarray],
    epochs: int,
    seed: int,
) -> dict[str, float]:
    training, held_out = sides
    if not candidate.recipe.is_frozen:
        gc.collect()  # The last trial's weights hang in reference cycles.
    learner = candidate.learner(seed, **settings(candidate.model.name, hp))
    learner.fit(training, epochs=epochs)
    seen = training[:: 1 + len(training) // _MAX_TRAINING_SCORED]
    logits, labels = learner.logits(held_out), learner.labels[held_out]
    if not np.isfinite(logits).all():
        raise FloatingPointError("Training diverged: the outputs are not finite.")
    accuracy = float((logits.argmax(axis=1) == labels).mean())
    loss = cross_entropy(logits / fit_temperature(logits, labels), labels)
    return {
        "accuracy": learner.scores(seen)["accuracy"],
        "val_accuracy": accuracy,
        "val_loss": loss,
        # The loss breaks ties, and never outweighs one example.
        OBJECTIVE: accuracy - loss / (1 + loss) / len(labels),
    }


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
