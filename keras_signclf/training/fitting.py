"""From a learner to a finished, calibrated model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import keras
import numpy as np
from scipy.special import softmax

from ..core import progress
from ..core.errors import InputError
from ..models.assembly import compile_for_labels
from ..reports.evaluation import Evaluation
from ..sources.splits import block_folds, hold_out
from .calibration import calibrated_loss, fit_handicap, fit_temperature, steady_sounds
from .learner import History, Learner

_NUM_FOLDS = 4
_CALIBRATION_FRACTION = 0.1


@dataclass(frozen=True)
class Rehearsal:
    """Logits for training examples, each from a fit that had not seen it."""

    indices: np.ndarray
    logits: np.ndarray
    labels: np.ndarray

    @property
    def is_right(self) -> np.ndarray:
        return self.logits.argmax(axis=1) == self.labels

    @property
    def loss(self) -> float:
        return calibrated_loss(self.logits, self.labels)


def has_empty_class(learner: Learner, indices: np.ndarray) -> bool:
    """Whether a class is mostly silence or photos with no hand, so that those are an answer."""
    labels, is_empty = learner.labels[indices], learner.features.empty[indices]
    empty = np.flatnonzero(2 * np.bincount(labels, is_empty) > np.bincount(labels))
    if len(empty) > 1:
        first, second = (learner.class_names[label] for label in empty[:2])
        is_sound = learner.features.data.input.kind == "sound"
        raise InputError(
            f'Most files of both "{first}" and "{second}" '
            + (
                "are silent. Record them again."
                if is_sound
                else "show no hand. Use --model image_pretrained."
            )
        )
    return len(empty) == 1


def usable(learner: Learner, indices: np.ndarray) -> np.ndarray:
    """Leaves out the examples that the model will not answer for."""
    return (
        indices if has_empty_class(learner, indices) else indices[~learner.features.empty[indices]]
    )


def rehearse(learner: Learner, indices: np.ndarray, epochs: int | None) -> Rehearsal | None:
    """Scores on blocks of the training data: on all for a linear head, else on the last one."""
    indices = usable(learner, indices)
    folds = block_folds(learner.features.data, indices, _NUM_FOLDS)
    if not folds:
        return None
    folds = folds if learner.recipe.is_frozen else folds[-1:]
    logits = []
    for fold in folds:
        learner.start_over()
        with progress.verbosity(not learner.recipe.is_frozen):
            title = f"Trying {learner.model.name}"
            learner.fit(np.setdiff1d(indices, fold), epochs=epochs, title=title)
        logits.append(learner.logits(fold))
    learner.start_over()
    held_out = np.concatenate(folds)
    return Rehearsal(held_out, np.concatenate(logits), learner.labels[held_out])


def finish(
    learner: Learner,
    training: np.ndarray,
    validation: np.ndarray,
    *,
    epochs: int | None,
    seed: int,
    rehearsal: Rehearsal | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
) -> History:
    """Fits on all of `training`, and records in the model what `predict` and `scan` need."""
    data, answer = learner.features.data, learner.model.layers[-1]
    abstains = not has_empty_class(learner, training)
    if abstains and (empty := training[learner.features.empty[training]]).size:
        is_sound = data.input.kind == "sound"
        what = progress.counted(len(empty), "silent clip" if is_sound else "photo")
        why = "" if is_sound else " with no hand found"
        progress.note(f"Left out {what}{why}, such as {data.examples[empty[0]].name}.")
    training = usable(learner, training)
    answer.description = replace(
        answer.description,
        temperature=1.0,
        abstains=abstains,
        steady_sounds=steady_sounds(data, training, learner.class_names),
    )
    if rehearsal is None and learner.recipe.is_frozen:
        rehearsal = rehearse(learner, training, epochs)
    # With nothing else to calibrate on, a few training examples join only at the end.
    fraction = 0 if rehearsal or len(validation) else _CALIBRATION_FRACTION
    first, late = hold_out(data, training, fraction, seed, strict=False)
    history = learner.fit(first, epochs=epochs, validation=validation, callbacks=callbacks)
    if rehearsal is None and len(unseen := np.concatenate([validation, late])):
        rehearsal = Rehearsal(unseen, learner.logits(unseen), learner.labels[unseen])
    if len(late):
        more = 1 + len(history["loss"]) // 6
        learner.fit(training, epochs=more, peak_rate=0.1, title="Finishing on every file")
    if rehearsal:
        logits = rehearsal.logits
        if learner.recipe.is_frozen:
            counts = np.bincount(learner.labels[training], minlength=logits.shape[1])
            handicap = fit_handicap(logits, rehearsal.labels, counts).astype(np.float32)
            learner.model.get_layer("logits").bias.assign_add(handicap)
            logits = logits + handicap
        temperature = fit_temperature(logits, rehearsal.labels)
        answer.description = replace(answer.description, temperature=temperature)
    compile_for_labels(learner.model, learner.model.optimizer)  # Drops graphs traced before.
    return history


def score(learner: Learner, indices: np.ndarray) -> Evaluation:
    """What `evaluate` would give, from the features at hand."""
    data, description = learner.features.data, learner.model.layers[-1].description
    scores = softmax(learner.logits(indices) / description.temperature, axis=1)
    if description.abstains:
        scores[learner.features.empty[indices]] = np.nan
    return Evaluation(learner.class_names, [data.examples[i] for i in indices], scores, data.input)
