"""Comparing frozen encoders on a sample of the training files, before paying for all."""

import numpy as np
from keras import ops
from scipy import linalg

from ..core.sampling import balanced_sample
from ..sources.folds import block_folds
from .calibration import calibrated_loss
from .learner import Learner
from .statistics import relevance_scaling

_MAX_CLASSES, _MAX_FILES, _MIN_FILES = 12, 240, 96
_VALUES_PROBED = 8_000_000  # Samples or pixels.
_NUM_FOLDS = 4
_RIDGE = 0.5
_SHARPENING = 10  # Brings least squares' scores to the size of logits.


def probe_sample(learner: Learner, training: np.ndarray) -> list[np.ndarray]:
    """Folds of a few files each of a few classes. Fewer than two if the files do not suffice."""
    data, labels = learner.features.data, learner.labels
    classes = np.unique(labels[training])
    classes = classes[np.unique(np.linspace(0, len(classes) - 1, _MAX_CLASSES).round().astype(int))]
    members = training[np.isin(labels[training], classes)]
    count = int(np.clip(_VALUES_PROBED / np.prod(data.input.shape), _MIN_FILES, _MAX_FILES))
    return block_folds(data, balanced_sample(members, labels[members], count), _NUM_FOLDS)


def probe_scores(learner: Learner, folds: list[np.ndarray]) -> np.ndarray:
    """Ridge regression's scores for the files of each fold, from those of the others."""
    features, labels, sample = learner.features, learner.labels, np.concatenate(folds)
    features.compute(sample, f"Trying {learner.parts.family_name}")
    weights = ops.convert_to_numpy(learner.parts.standardize.gamma)
    classes, scores = np.unique(labels[sample]), []
    for fold in folds:
        others = np.setdiff1d(sample, fold)
        mean, scale = relevance_scaling(features, others, labels, weights / np.linalg.norm(weights))
        known, new = ((features.take(side) - mean) * scale for side in (others, fold))
        targets = labels[others, None] == classes
        system = known @ known.T + _RIDGE * np.eye(len(others))
        scores.append(new @ known.T @ linalg.solve(system, targets - targets.mean(axis=0)))
    return np.concatenate(scores)


def probe_loss(scores: np.ndarray, labels: np.ndarray) -> float:
    """Tells two alike encoders apart on fewer files than accuracy does."""
    return calibrated_loss(_SHARPENING * scores, np.unique(labels, return_inverse=True)[1])
