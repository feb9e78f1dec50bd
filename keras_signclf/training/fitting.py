"""From a chosen learner to a finished, calibrated model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np

from ..core import progress
from ..core.example import is_background
from ..core.sampling import evenly_spaced
from ..kinds import KINDS
from ..models.assembly import compile_for_labels
from ..sources.splits import Split, hold_out
from .bands import needed_frequencies
from .calibration import fit_logit_adjustment, fit_temperature
from .idle_hands import fit_hand_chooser
from .learner import History, Learner
from .out_of_fold import OutOfFold, has_empty_class, learnable, predict_out_of_fold
from .unknowns import fit_unknowns

_CALIBRATION_FRACTION = 0.1
_LATE_EPOCHS_SHARE, _LATE_PEAK_RATE = 1 / 6, 0.1
_FILES_MEASURED = 40  # Of each class.


@dataclass(frozen=True)
class Fit:
    """A trained `learner`, the indices that it `learned` from, and Keras's logs by epoch."""

    learner: Learner
    learned: np.ndarray
    history: History


def fit_and_calibrate(
    learner: Learner,
    split: Split,
    *,
    epochs: int | None,
    out_of_fold: OutOfFold | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
) -> Fit:
    """Fits on all of the training side, and records in the model what `predict` and `scan` need."""
    data, validation = learner.features.data, split.validation
    training = learnable(learner, split.training)
    _note_left_out(learner, np.setdiff1d(split.training, training))
    learner.prepare(split.training)
    learner.parts.answer.forget_unknowns()
    learner.parts.describe(
        temperature=1.0,
        abstains=not has_empty_class(learner, split.training),
        event_shapes=_event_shapes(learner, training),
    )
    if out_of_fold is None and learner.is_linear:
        out_of_fold = predict_out_of_fold(learner, training, epochs)
    # With nothing else to calibrate on, a few training examples join only at the end.
    is_late = np.zeros(len(training), bool)
    if out_of_fold is None and not len(validation):
        units, labels = data.units[training], learner.labels[training]
        is_late = hold_out(units, labels, _CALIBRATION_FRACTION, learner.seed)
    history = learner.fit(
        training[~is_late], epochs=epochs, validation=validation, callbacks=callbacks
    )
    if out_of_fold is None and len(unseen := np.concatenate([validation, training[is_late]])):
        out_of_fold = OutOfFold(unseen, learner.logits(unseen), learner.labels[unseen])
    if is_late.any():
        more = 1 + int(len(history["loss"]) * _LATE_EPOCHS_SHARE)
        learner.fit(
            training, epochs=more, peak_rate=_LATE_PEAK_RATE, title="Finishing on every file"
        )
    if out_of_fold:
        _calibrate(learner, training, out_of_fold)
        fit_unknowns(learner, training, out_of_fold)
    if learner.is_linear and (layer := learner.parts.hand_chooser):
        fit_hand_chooser(layer, learner.parts, learner.features, training, learner.labels)
    learner.parts.describe(needed_frequencies=needed_frequencies(learner, training))
    compile_for_labels(learner.parts.model, learner.parts.model.optimizer)  # Drops stale graphs.
    return Fit(learner, training, history)


def _calibrate(learner: Learner, training: np.ndarray, out_of_fold: OutOfFold) -> None:
    logits, labels = out_of_fold.logits, out_of_fold.labels
    if learner.is_linear:
        counts = np.bincount(learner.labels[training], minlength=logits.shape[1])
        adjustment = fit_logit_adjustment(logits, labels, counts).astype(np.float32)
        learner.parts.dense.bias.assign_add(adjustment)
        logits = logits + adjustment
    learner.parts.describe(temperature=fit_temperature(logits, labels))


def _note_left_out(learner: Learner, indices: np.ndarray) -> None:
    if len(indices) and (why := learner.features.missing_subject(indices[0])):
        name = learner.features.data.examples[indices[0]].name
        progress.note(
            f"Left out {progress.counted(len(indices), 'file')} ({why.reason}), such as {name}."
        )


def _event_shapes(learner: Learner, training: np.ndarray) -> dict[str, dict[str, Any]]:
    data, shapes = learner.features.data, {}
    for label, name in enumerate(learner.parts.description.class_names):
        members = evenly_spaced(training[learner.labels[training] == label], _FILES_MEASURED)
        if len(members) and not is_background(name):
            examples, decoded = [data.examples[i] for i in members], data.arrays.take(members)
            if shape := KINDS[data.input.kind].event_shape(data.input, examples, decoded):
                shapes[name] = shape
    return shapes
