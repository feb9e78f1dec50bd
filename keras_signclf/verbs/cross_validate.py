"""`cross_validate`."""

import numpy as np

from ..core import progress
from ..core.errors import InputError
from ..core.writing import PathLike, check_output
from ..kinds.picture.input import ImageSize
from ..reports.cross_validation import CrossValidation
from ..reports.evaluation import Evaluation
from ..sources.finding import Data, Groups
from ..sources.folds import stratified_folds
from ..sources.splits import Split
from ..training.finishing import score_held_out, train_selected
from ..training.options import Options
from ..training.selection import Selector
from ..training.task import Task, label_conflicts


def cross_validate(
    data: Data,
    *,
    folds: int = 5,
    model: str = "auto",
    epochs: int | None = None,
    batch_size: int | None = None,
    sampling_rate: int | None = None,
    duration: float | None = None,
    image_size: ImageSize | None = None,
    labels: str | None = None,
    groups: Groups = None,
    skip_bad: bool = False,
    seed: int = 0,
    report: PathLike | None = None,
    verbose: bool = True,
) -> CrossValidation:
    """Scores every file with a model that `train` made without it.

    Each fold has about the same share of each class. A group, and the copies of a file, stay in
    one fold. With "auto", the model is chosen anew for each fold.

    Args:
        data: Labelled data, in any form that `train` takes.
        folds: How many parts to hold out in turn.
        model: "auto", or a factory's name.
        epochs: Passes over the data. By default, chosen from its amount.
        batch_size: Examples in a step. By default, the model's own.
        sampling_rate: Of the model, in hertz, and of any arrays of samples. By default from the
            files.
        duration: Of the model's input, in seconds. By default from the files.
        image_size: The side of the model's input in pixels, or its (height, width).
        labels: A regular expression that finds the label in a file's name.
        groups: A regular expression that finds the speaker, signer or recording in a file's name,
            or a group for each example. A group stays on one side of every split.
        skip_bad: Leaves out unreadable files in place of refusing them.
        seed: The same seed gives the same model on the same processor.
        report: An `.html` file to write a self-contained report to.
        verbose: Shows notes and progress on stderr.

    Returns:
        The scores of all folds together, as `evaluate` gives them. The attribute `folds` has
        those of each.

    Raises:
        InputError: If the data or an option cannot be used, if there are fewer separate files or
            groups than folds, or if a class consists of copies of one file.

    Examples:
        >>> scores = ksc.cross_validate("signs", folds=2, model="sign_cnn", epochs=1)
        >>> scores.num_examples, len(scores.folds)
        (72, 2)
    """
    check_output(report, ".html")
    if not isinstance(model, str):
        raise InputError("Expected a factory's name as `model`: each fold needs a new model.")
    options = Options(
        epochs, batch_size, sampling_rate, duration, image_size, labels, groups, skip_bad, seed
    )
    with progress.verbosity(verbose):
        selector = Selector(Task(data, 0, options, model), model)
        decoded = selector.first.features.data
        first, *others = stratified_folds(decoded, folds, seed)
        if conflicts := label_conflicts(decoded):
            progress.note(conflicts)
        # The first fold computes the features for all, and so shows its own bars.
        scores = [_score_fold(selector, first, options)]
        with progress.bar("Training on the other folds", len(others)) as advance:
            for fold in others:
                scores.append(_score_fold(selector, fold, options))
                advance(1)
    result = CrossValidation.of(scores)
    if report:
        result.save_report(report)
    return result


def _score_fold(selector: Selector, fold: np.ndarray, options: Options) -> Evaluation:
    training = np.setdiff1d(np.arange(len(selector.first.labels)), fold)
    selection = selector.select(training)
    with selection.learner.undoing():  # The next fold shares this model.
        fit = train_selected(selection, Split(training, fold[:0]), options)
        return score_held_out(fit.learner, fold)
