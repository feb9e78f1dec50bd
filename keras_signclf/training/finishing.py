"""The end that `train`, `tune` and `cross_validate` share: fit, score, and write."""

from collections.abc import Sequence

import keras
import numpy as np

from ..core.sampling import evenly_spaced
from ..core.writing import PathLike
from ..kinds import KINDS
from ..reports.evaluation import Evaluation
from ..reports.training import TrainingResults
from ..reports.trial import Trial
from ..runtimes.loading import save_model
from ..sources.annotations import recordings_of
from ..sources.hashes import add_hashes, are_among, recording_hashes
from ..sources.splits import Split
from .fine_tuning import fine_tune
from .fitting import Fit, fit_and_calibrate
from .learner import Learner
from .options import Options
from .selection import Selection
from .task import label_conflicts

_MAX_TRAINING_SCORED = 2000


def train_selected(
    selection: Selection,
    split: Split,
    options: Options,
    callbacks: Sequence[keras.callbacks.Callback] | None = None,
) -> Fit:
    """Trains the selected model in place."""
    learner, callbacks = selection.learner, callbacks or ()
    if learner.parts.is_unfrozen:
        return fine_tune(learner, split, options, callbacks)
    return fit_and_calibrate(
        learner,
        split,
        epochs=options.epochs,
        out_of_fold=selection.out_of_fold,
        callbacks=callbacks,
    )


def score_held_out(learner: Learner, indices: np.ndarray) -> Evaluation:
    """What `evaluate` would give for these examples."""
    data, description = learner.features.data, learner.parts.description
    # A model that the user passed in may have learned from them in an earlier training.
    similarity = KINDS[data.input.kind].copy_similarity
    was_seen = are_among(data.hashes(indices), description.training_hashes, similarity).tolist()
    examples, outcomes = [data.examples[index] for index in indices], learner.outcomes(indices)
    return Evaluation(description.class_names, examples, outcomes, data.input, was_seen)


def summarize(
    fit: Fit, split: Split, reason: str | None, trials: Sequence[Trial] = ()
) -> TrainingResults:
    """The scores of a fit, and what limits them."""
    learner = fit.learner
    caveats = [split.caveat, label_conflicts(learner.features.data)]
    return TrainingResults(
        model=learner.parts.family_name,
        num_examples=len(fit.learned),
        accuracy=learner.accuracy(evenly_spaced(fit.learned, _MAX_TRAINING_SCORED)),
        validation=score_held_out(learner, split.validation) if len(split.validation) else None,
        history=fit.history,
        reason=reason,
        caveats=[caveat for caveat in caveats if caveat],
        trials=trials,
    )


def deliver(
    fit: Fit, results: TrainingResults, output: PathLike | None, report: PathLike | None
) -> keras.Model:
    """Records the training files and the results in the model, and writes what was asked for."""
    parts, data = fit.learner.parts, fit.learner.features.data
    recordings = recordings_of([data.examples[index] for index in fit.learned])
    hashes = np.concatenate([data.hashes(fit.learned), recording_hashes(recordings)])
    parts.describe(training_hashes=add_hashes(parts.description.training_hashes, hashes))
    if output:
        save_model(parts.model, output)
    parts.model.results = results
    if report:
        results.save_report(report)
    return parts.model
