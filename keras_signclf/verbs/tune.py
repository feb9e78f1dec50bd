"""`tune`."""

from collections.abc import Sequence
from dataclasses import replace

import keras
from keras_tuner import HyperParameters

from ..core import progress
from ..core.errors import InputError
from ..core.writing import PathLike, check_output
from ..kinds.picture.input import ImageSize
from ..sources.finding import Data, Groups
from ..sources.splits import Validation
from ..training.finishing import deliver, summarize, train_selected
from ..training.options import Options
from ..training.task import Task
from ..tuning.search import Search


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
    image_size: ImageSize | None = None,
    labels: str | None = None,
    groups: Groups = None,
    skip_bad: bool = False,
    seed: int = 0,
    callbacks: Sequence[keras.callbacks.Callback] | None = None,
    output: PathLike | None = None,
    report: PathLike | None = None,
    verbose: bool = True,
) -> keras.Model | None:
    """Searches the model's settings with KerasTuner, and trains with the best.

    The first trial has the settings that `train` would use. Files are decoded once, and a frozen
    encoder runs once for all trials.

    Args:
        data: Labelled data, in any form that `train` takes.
        model: "auto", or a factory's name.
        max_trials: 10 by default. Hyperband by default runs all its brackets.
        tuner: "bayesian", "random" or "hyperband". By default Bayesian, or random for a
            linear head, whose trials take less time than a Bayesian proposal.
        hyperparameters: Fixes or narrows some values of `tuning.search_space`.
        directory: Keeps the trials, so that the same call resumes. By default nothing is kept.
        validation: As in `train`. With 0, the search holds out a fifth of the files, and the
            final fit uses all.
        epochs: Passes over the data. By default, chosen from its amount.
        batch_size: Fixes the batch size, which is searched by default.
        sampling_rate: Of the model, in hertz, and of any arrays of samples. By default from the
            files.
        duration: Of the model's input, in seconds. By default from the files.
        image_size: The side of the model's input in pixels, or its (height, width).
        labels: A regular expression that finds the label in a file's name.
        groups: A regular expression that finds the speaker, signer or recording in a file's name,
            or a group for each example. A group stays on one side of every split.
        skip_bad: Leaves out unreadable files in place of refusing them.
        seed: The same seed gives the same model on the same processor.
        callbacks: Keras callbacks for the main fit. They see the whole model. One that sets the
            learning rate takes the place of the built-in schedule.
        output: A `.keras` file to save the model to.
        report: An `.html` file to write a self-contained report to.
        verbose: Shows notes and progress on stderr.

    Returns:
        A model as from `train`, with the trials in `results.trials`, the winner first. A worker
        of a search on several machines returns None.

    Raises:
        InputError: If the data or an option cannot be used, if `directory` holds another search,
            or if every trial fails.

    Examples:
        >>> model = ksc.tune("signs", model="sign_cnn", max_trials=2, epochs=1, batch_size=16)
        >>> [trial.values["batch_size"] for trial in model.results.trials]
        [16, 16]
    """
    check_output(output, ".keras")
    check_output(report, ".html")
    if not isinstance(model, str):
        raise InputError("Expected a factory's name as `model`: each trial needs a new model.")
    options = Options(
        epochs, batch_size, sampling_rate, duration, image_size, labels, groups, skip_bad, seed
    )
    search = Search(tuner, max_trials, hyperparameters, directory)
    with progress.verbosity(verbose):
        task = Task(data, validation, options, search.stored_family(model))
        selection, sides = search.select(task, model)
        if selection.reason:
            progress.note(selection.reason)
        winner = search.run(task, selection.learner, sides)
        if winner is None:
            return None
        selection = replace(selection, learner=winner.learner, out_of_fold=None)
        fit = train_selected(selection, sides, replace(options, epochs=winner.epochs), callbacks)
        results = summarize(fit, sides, selection.reason, winner.trials)
        return deliver(fit, results, output, report)
