"""What a trained model must record about its data: how sure to be, and what noise to expect."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax

from ..kinds.inputs import AudioInput
from ..kinds.sound.levels import steady_spectrum
from ..sources.decoding import Decoded

_MAX_CLASS_WEIGHT = 20
_CLIPS_PER_CLASS = 40
_MIN_TOLERANCE_DB = 3.0


def cross_entropy(logits: np.ndarray, labels: np.ndarray, smoothing: float = 0.0) -> float:
    scores = log_softmax(logits, axis=1)
    true = scores[np.arange(len(labels)), labels].mean()
    return -float((1 - smoothing) * true + smoothing * scores.mean())


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    """The divisor of held-out logits that makes confidence match accuracy."""

    def loss(log_temperature: float) -> float:
        return cross_entropy(logits / np.exp(log_temperature), labels, _doubt(labels))

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded").x))


def fit_handicap(logits: np.ndarray, labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """What to add to held-out logits so that a rare class is found as often as a common one.

    Class weights do too little for a head that fits every example: it still draws a tight line
    around a class of few files.
    """
    rarity, weights = np.log(counts.max() / np.maximum(counts, 1)), class_weights(counts)[labels]

    def loss(values: np.ndarray) -> float:
        scores = log_softmax((logits + values[0] * rarity) / np.exp(values[1]), axis=1)
        doubt = _doubt(labels)
        fit = (1 - doubt) * scores[np.arange(len(labels)), labels] + doubt * scores.mean(axis=1)
        return -float(np.average(fit, weights=weights))

    return rarity * minimize(loss, (0, 0), bounds=[(0, 1), (-3, 3)]).x[0]


def class_weights(counts: np.ndarray) -> np.ndarray:
    """Each class counts alike, so that a rare one is not given up."""
    return counts.max() / np.maximum(counts, counts.max() / _MAX_CLASS_WEIGHT)


def _doubt(labels: np.ndarray) -> float:
    """Half an imagined mistake keeps a faultless few examples from claiming certainty."""
    return 0.5 / (len(labels) + 1)


def calibrated_loss(logits: np.ndarray, labels: np.ndarray) -> float:
    """A loss that compares models however sure of themselves they are."""
    return cross_entropy(logits / fit_temperature(logits, labels), labels)


def steady_sounds(
    data: Decoded, indices: np.ndarray, class_names: Sequence[str]
) -> dict[str, dict[str, Any]]:
    """The spectrum of each class that is often steady, such as rain or an engine."""
    if not isinstance(data.input, AudioInput):
        return {}
    labels, found = data.labels(class_names)[indices], {}
    for label, name in enumerate(class_names):
        members = indices[labels == label]
        clips = data.arrays.take(members[:: 1 + len(members) // _CLIPS_PER_CLASS])
        spectra = [steady_spectrum(clip, data.input.sampling_rate) for clip in clips]
        steady = np.array([spectrum for spectrum in spectra if spectrum is not None], np.float64)
        if len(steady) >= max(1, 0.2 * len(clips)):
            spread = np.abs(steady - steady.mean(axis=0)).mean(axis=1).max()
            found[name] = {
                "spectrum": steady.mean(axis=0).round(1).tolist(),
                "tolerance": round(max(1.2 * float(spread), _MIN_TOLERANCE_DB), 1),
            }
    return found
