"""Teaching a hand model which hands take part in its signs."""

import numpy as np
from keras import ops

from ..core import progress
from ..layers.hand_chooser import HandChooser
from ..layers.hand_pose import DIRECTION_SCALE, UPRIGHTNESS
from ..layers.signing_hands import SigningHands
from ..models.parts import Parts
from .features import Features
from .statistics import relevance_scaling

_SHARE_TWO_HANDED = 0.3  # Of a class's files, from which its sign may need both hands.
_WEIGHT_OF_UPRIGHTNESS = 1.0  # Relative to all other features together.


def fit_hand_chooser(
    layer: HandChooser, parts: Parts, features: Features, training: np.ndarray, labels: np.ndarray
) -> None:
    """Gives the layer each class's mean features."""
    weights = ops.convert_to_numpy(parts.standardize.gamma)
    mean, scale = relevance_scaling(features, training, labels, weights)
    size, num_classes = layer.class_means.shape
    if isinstance(layer, SigningHands):
        # Where all signs are upright, that tells no class from another. It does tell an idle hand.
        upright = _WEIGHT_OF_UPRIGHTNESS * np.linalg.norm(weights) / DIRECTION_SCALE
        scale[size + UPRIGHTNESS] = upright
    sums, two_handed = np.zeros((len(weights), num_classes)), np.zeros(num_classes)
    for chunk, rows in features.chunks(training):
        is_member = labels[chunk, None] == np.arange(num_classes)
        sums += ((rows - mean) * scale).T @ is_member
        two_handed += (layer.has_two_hands(rows)[:, None] & is_member).sum(axis=0)
    counts = np.bincount(labels[training], minlength=num_classes)
    layer.mean.assign(mean[:size])
    layer.scale.assign(scale[:size])
    layer.class_means.assign(sums[:size] / (np.linalg.norm(sums, axis=0) + 1e-12))
    is_two_handed = (two_handed > _SHARE_TWO_HANDED * counts).any()
    layer.lead.assign(layer.lead_if_two_handed if is_two_handed else layer.lead_if_one_handed)


def without_idle_hands(
    layer: HandChooser, features: Features, indices: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """The `rows` of these examples as the encoder gives them once it is fitted."""
    rows, outdated = rows.copy(), np.flatnonzero(layer.has_two_hands(rows))
    with progress.verbosity(False):
        fresh = features.rows_for(indices[outdated].tolist(), features.data.arrays.__getitem__, "")
        for position, row in zip(outdated, fresh, strict=True):
            rows[position] = row
    return rows
