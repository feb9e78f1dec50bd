"""`train`."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np

from ..core import progress
from ..core.writing import PathLike, check_output
from ..reports.training import TrainingResults
from ..runtimes.loading import save
from ..sources.finding import Data, Groups, name_of
from ..sources.splits import Validation, find_training_examples, split
from ..training.choosing import choose, first_candidate
from ..training.fitting import finish, score
from ..training.job import Job
from ..training.learner import History, Learner

_MAX_TRAINING_SCORED = 2000


def train(
    data: Data,
    *,
    model: str | keras.Model = "auto",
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
) -> keras.Model:
    """Turns labelled sounds or pictures into a calibrated model.

    Args:
        data: Class folders, a flat folder, a CSV, an `.h5` file, arrays or (input, label) pairs.
        model: "auto", a factory's name, or a model from a factory, which is trained in place.
        validation: The fraction to hold out, or other data. By default it is the data's `val`
            folder if it has one, and else 0.2. With 0, the model learns from every file.
        epochs: By default, chosen from the amount of data.
        batch_size: By default, the model's own.
        sampling_rate: Of the model, in hertz, and of any arrays. By default from the files.
        duration: Of the model's input, in seconds. By default from the files.
        image_size: The side of the model's input, in pixels.
        labels: A regular expression that finds the label in a file's name.
        groups: One that finds the speaker, signer or recording there, or a group for each
            example. A group stays on one side of every split.
        skip_bad: Leaves out unreadable files in place of refusing them.
        seed: The same seed gives the same model.
        callbacks: Keras callbacks for the main fit.
        output: A `.keras` file to save the model to.
        report: An HTML page to write.
        verbose: Shows progress on stderr.

    Returns:
        A `keras.Model`. Its `results` attribute holds the scores and the history.
    """
    check_output(output, ".keras")
    check_output(report, ".html")
    with progress.verbosity(verbose):
        examples, fraction = find_training_examples(data, validation, labels=labels, groups=groups)
        sizes = {"sampling_rate": sampling_rate, "duration": duration, "image_size": image_size}
        job = Job(examples, name_of(data), sizes, epochs, batch_size, skip_bad, seed)
        first = first_candidate(job, model)
        training, held_out = split(first.features.data, fraction, seed)
        choice = choose(job, model, first, training)
        if choice.reason:
            progress.note(choice.reason)
        history = finish(
            choice.learner,
            training,
            held_out,
            epochs=epochs,
            seed=seed,
            rehearsal=choice.rehearsal,
            callbacks=callbacks or (),
        )
        return deliver(
            choice.learner, training, held_out, history, output, report, reason=choice.reason
        )


def deliver(
    learner: Learner,
    training: np.ndarray,
    held_out: np.ndarray,
    history: History,
    output: PathLike | None,
    report: PathLike | None,
    **details: Any,
) -> keras.Model:
    """Scores the finished model, and writes what was asked for."""
    model = learner.model
    if output:
        save(model, output)
    model.results = TrainingResults(
        model.name,
        len(training),
        score(learner, training[:: 1 + len(training) // _MAX_TRAINING_SCORED]).accuracy,
        score(learner, held_out) if len(held_out) else None,
        history,
        **details,
    )
    if report:
        model.results.save_report(report)
    return model
