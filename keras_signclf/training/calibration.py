"""Making a model as sure of its answers as it has reason to be."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax

_MAX_CLASS_WEIGHT = 20
_LOG_TEMPERATURE_RANGE = (-3, 3)


def cross_entropy(
    logits: np.ndarray,
    labels: np.ndarray,
    smoothing: float = 0.0,
    weights: np.ndarray | None = None,
) -> float:
    """The mean loss of (examples, classes) logits, with label smoothing and example weights."""
    scores = log_softmax(logits, axis=1)
    true = scores[np.arange(len(labels)), labels]
    return -float(np.average((1 - smoothing) * true + smoothing * scores.mean(axis=1), 0, weights))


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    """The divisor of held-out logits that makes confidence match accuracy."""

    def loss(log_temperature: float) -> float:
        return cross_entropy(logits / np.exp(log_temperature), labels, _least_smoothing(labels))

    return float(np.exp(minimize_scalar(loss, bounds=_LOG_TEMPERATURE_RANGE, method="bounded").x))


def fit_logit_adjustment(logits: np.ndarray, labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """What to add to held-out logits so that a rare class is found as often as a common one.

    Class weights do too little for a head that fits every example: it still draws a tight line
    around a class of few files.
    """
    rarity, weights = np.log(counts.max() / np.maximum(counts, 1)), class_weights(counts)[labels]

    def loss(values: np.ndarray) -> float:
        strength, log_temperature = values
        adjusted = (logits + strength * rarity) / np.exp(log_temperature)
        return cross_entropy(adjusted, labels, _least_smoothing(labels), weights)

    strength, _ = minimize(loss, (0, 0), bounds=[(0, 1), _LOG_TEMPERATURE_RANGE]).x
    return strength * rarity


def class_weights(counts: np.ndarray) -> np.ndarray:
    """Each class counts alike, so that a rare one is not given up."""
    return counts.max() / np.maximum(counts, counts.max() / _MAX_CLASS_WEIGHT)


def calibrated_loss(logits: np.ndarray, labels: np.ndarray) -> float:
    """A loss that compares models however sure of themselves they are."""
    return cross_entropy(logits / fit_temperature(logits, labels), labels)


def _least_smoothing(labels: np.ndarray) -> float:
    """Half an imagined mistake keeps a faultless few examples from claiming certainty."""
    return 0.5 / (len(labels) + 1)
