"""`cross_validate`."""

import numpy as np

from ..core import progress
from ..core.errors import InputError
from ..core.writing import PathLike, check_output
from ..reports.evaluation import CrossValidation
from ..sources.finding import Data, Groups, name_of
from ..sources.splits import find_training_examples, stratified_folds
from ..training.choosing import choose, first_candidate
from ..training.fitting import finish, score
from ..training.job import Job


def cross_validate(
    data: Data,
    *,
    folds: int = 5,
    model: str = "auto",
    epochs: int | None = None,
    batch_size: int | None = None,
    sampling_rate: int | None = None,
    duration: float | None = None,
    image_size: int | None = None,
    labels: str | None = None,
    groups: Groups = None,
    skip_bad: bool = False,
    seed: int = 0,
    report: PathLike | None = None,
    verbose: bool = True,
) -> CrossValidation:
    """Scores every file with a model that `train` made without it.

    Each fold has the same share of each class. A group, and the copies of a file, stay in one
    fold. The other arguments are those of `train`.
    """
    check_output(report, ".html")
    if not isinstance(model, str):
        raise InputError("Expected a factory's name as `model`: each fold needs a new model.")
    with progress.verbosity(verbose):
        examples, _ = find_training_examples(data, 0, labels=labels, groups=groups)
        sizes = {"sampling_rate": sampling_rate, "duration": duration, "image_size": image_size}
        job = Job(examples, name_of(data), sizes, epochs, batch_size, skip_bad, seed)
        first = first_candidate(job, model)
        everything = np.arange(len(job.examples))
        parts, scores = stratified_folds(first.features.data, folds, seed), []
        first.features.compute(everything)
        with progress.bar(f"Training on {len(parts)} folds", len(parts)) as advance:
            for part in parts:
                training = np.setdiff1d(everything, part)
                choice = choose(job, model, first, training)
                learner = choice.learner
                learner.start_over()
                finish(
                    learner,
                    training,
                    part[:0],
                    epochs=epochs,
                    seed=seed,
                    rehearsal=choice.rehearsal,
                )
                scores.append(score(learner, part))
                learner.start_over()  # The next fold shares this model.
                advance(1)
    result = CrossValidation.of(scores)
    if report:
        result.save_report(report)
    return result
