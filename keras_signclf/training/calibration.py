"""What a trained model must record about its data: how sure to be, and what noise to expect."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from ..media.inputs import AudioInput
from ..media.levels import steady_spectrum
from ..sources.decoding import Decoded

_CLIPS_PER_CLASS = 40
_MIN_TOLERANCE_DB = 3.0


def cross_entropy(logits: np.ndarray, labels: np.ndarray, smoothing: float = 0.0) -> float:
    scores = log_softmax(logits, axis=1)
    true = scores[np.arange(len(labels)), labels].mean()
    return -float((1 - smoothing) * true + smoothing * scores.mean())


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    """The divisor of held-out logits that makes confidence match accuracy."""
    # Half an imagined mistake keeps a faultless few examples from claiming certainty.
    doubt = 0.5 / (len(labels) + 1)

    def loss(log_temperature: float) -> float:
        return cross_entropy(logits / np.exp(log_temperature), labels, doubt)

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded").x))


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
