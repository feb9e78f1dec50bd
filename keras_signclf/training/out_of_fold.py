"""Predictions for training examples, each by a fit that had not seen it."""

from dataclasses import dataclass

import numpy as np

from ..core import progress
from ..core.errors import InputError
from ..sources.folds import block_folds
from .calibration import calibrated_loss
from .learner import Learner

_NUM_FOLDS = 4
_ENOUGH_HELD_OUT = 500


@dataclass(frozen=True)
class OutOfFold:
    """The `logits` and the true `labels` of the examples at `indices`."""

    indices: np.ndarray
    logits: np.ndarray
    labels: np.ndarray

    @property
    def is_right(self) -> np.ndarray:
        return self.logits.argmax(axis=1) == self.labels

    @property
    def accuracy(self) -> float:
        return float(self.is_right.mean())

    @property
    def loss(self) -> float:
        return calibrated_loss(self.logits, self.labels)


def predict_out_of_fold(
    learner: Learner, indices: np.ndarray, epochs: int | None
) -> OutOfFold | None:
    """Holds out blocks of `indices`: in turn for a linear head, or else only the last one.

    Returns None if there are too few separate files. The model is left as it was.
    """
    learner.prepare(indices)
    indices = learnable(learner, indices)
    folds = block_folds(learner.features.data, indices, _NUM_FOLDS)
    if len(folds) < 2:
        return None
    if not learner.is_linear:
        folds = folds[-1:]
    elif sum(map(len, folds[::2])) >= _ENOUGH_HELD_OUT:
        folds = folds[::2]
    logits = []
    title = f"Trying {learner.parts.family_name}"
    for fold in folds:
        with learner.undoing(), progress.verbosity(not learner.is_linear):
            learner.fit(np.setdiff1d(indices, fold), epochs=epochs, title=title)
            logits.append(learner.logits(fold))
    held_out = np.concatenate(folds)
    return OutOfFold(held_out, np.concatenate(logits), learner.labels[held_out])


def learnable(learner: Learner, indices: np.ndarray) -> np.ndarray:
    """Leaves out the examples that the model will not answer for."""
    if has_empty_class(learner, indices):
        return indices
    return indices[~learner.features.is_empty(indices)]


def has_empty_class(learner: Learner, indices: np.ndarray) -> bool:
    """Whether a class is mostly silence or photos with no hand, so that those are an answer."""
    learner.features.compute()
    labels, is_empty = learner.labels[indices], learner.features.is_empty(indices)
    empty_classes = np.flatnonzero(2 * np.bincount(labels, is_empty) > np.bincount(labels))
    if len(empty_classes) < 2:
        return len(empty_classes) == 1
    first, second = (learner.parts.description.class_names[label] for label in empty_classes[:2])
    why = next(filter(None, map(learner.features.missing_subject, indices)))
    raise InputError(f'Most files of both "{first}" and "{second}" {why.phrase}. {why.advice}')
