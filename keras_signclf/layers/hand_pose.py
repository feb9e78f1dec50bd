"""Describing one or two hands, alike for a picture and its mirror image."""

import numpy as np
from keras import ops

from ..core.hand import BONES, NUM_HANDS, NUM_LANDMARKS, SIGHTING_SIZE
from .backend import Tensor
from .views import downward, unit

PAIRS = np.triu_indices(NUM_LANDMARKS, 1)
_BONE_PAIRS = np.triu_indices(len(BONES), 1)
_PAIRS_ACROSS = np.triu_indices(NUM_LANDMARKS)
_NUM_COORDINATES = 3 * NUM_LANDMARKS

DIRECTION_SCALE = 0.03
"""Keeps a slight tilt under the least variance that a linear head scales up."""

GEOMETRY_SIZES = (
    2 * len(PAIRS[0]),  # The distances within a hand.
    2 * len(_BONE_PAIRS[0]),  # The angles between its bones.
    3,  # Its direction.
    3 * len(BONES),  # Its bones' directions.
    2 * len(_PAIRS_ACROSS[0]),  # The distances from one hand to the other.
)
"""The runs of features that follow the network's own in `hand_pose`."""

UPRIGHTNESS = 1 - sum(GEOMETRY_SIZES[2:])
"""The feature, counted from the end, that is highest for an upright hand and lowest if it hangs."""


def pose_size(width: int) -> int:
    """The number of features that `hand_pose` makes from rows of this width."""
    return width - SIGHTING_SIZE - 2 * _NUM_COORDINATES + sum(GEOMETRY_SIZES)


def hand_pose(hands: Tensor) -> Tensor:
    """From the rows of `HandFinder`, (batch, 2, width), to features, or zeros for no hand.

    Each hand's own features are averaged, so it does not matter which is which.
    """
    each = _own_features(ops.reshape(hands, (-1, hands.shape[2])))
    own = mean_of_hands(ops.reshape(each, (-1, NUM_HANDS, each.shape[1])), hands)
    return ops.concatenate([own, closeness(hands)], axis=1)


def mean_of_hands(values: Tensor, hands: Tensor) -> Tensor:
    """The mean of (batch, 2, n) `values` over the hands that are there."""
    is_there = presence(hands)
    return ops.sum(values * is_there, axis=1) / ops.maximum(ops.sum(is_there, axis=1), 1)


def presence(hands: Tensor) -> Tensor:
    """1 for each hand that is there, and else 0, (batch, 2, 1)."""
    return ops.cast(hands[:, :, :1] > 0, "float32")


def places(hands: Tensor) -> Tensor:
    """The landmarks in the picture, (batch, hands, 21, 2)."""
    return ops.reshape(hands[:, :, 2:SIGHTING_SIZE], (-1, hands.shape[1], NUM_LANDMARKS, 2))


def sizes(hands: Tensor) -> Tensor:
    """The longer side of each hand's box, (batch, hands, 1)."""
    points = places(hands)
    return ops.max(ops.max(points, axis=2) - ops.min(points, axis=2), axis=2, keepdims=True)


def sides(handedness: Tensor) -> Tensor:
    """1 for a right hand, and -1 for a left one."""
    return 2 * ops.cast(handedness > 0.5, "float32") - 1


def distances(landmarks: Tensor) -> Tensor:
    """Between all pairs of (batch, 63) landmarks, relative to their mean."""
    points = ops.reshape(landmarks, (-1, NUM_LANDMARKS, 3))
    first, second = _take(points, PAIRS)
    lengths = ops.sqrt(ops.sum(ops.square(first - second), axis=2) + 1e-12)
    return lengths / ops.mean(lengths, axis=1, keepdims=True)


def closeness(hands: Tensor) -> Tensor:
    """For each two landmarks, how near they are across the hands, whichever hand has which."""
    points, size = places(hands), mean_of_hands(sizes(hands), hands) + 1e-6
    one_way, other_way = (
        ops.take(points[:, 0], first.astype("int32"), axis=1)
        - ops.take(points[:, 1], second.astype("int32"), axis=1)
        for first, second in (_PAIRS_ACROSS, _PAIRS_ACROSS[::-1])
    )
    near, also_near = (
        1 / (1 + 2 * ops.sqrt(ops.sum(ops.square(gaps), axis=2) + 1e-12) / size)
        for gaps in (one_way, other_way)
    )
    both = ops.concatenate([ops.maximum(near, also_near), ops.minimum(near, also_near)], axis=1)
    return both * ops.min(presence(hands), axis=1)


def _own_features(hand: Tensor) -> Tensor:
    start = SIGHTING_SIZE + 2 * _NUM_COORDINATES
    landmarks, world = ops.split(hand[:, SIGHTING_SIZE:start], 2, axis=1)
    points = ops.reshape(hand[:, 2:SIGHTING_SIZE], (-1, NUM_LANDMARKS, 2))
    down, bones = downward(points), _bones(points)
    across = bones[:, :, 0]
    directions = [
        # Sideways is given with its sign too, for signs that differ in nothing else.
        down,
        ops.abs(down[:, :1]),
        bones[:, :, 1],
        ops.abs(across),
        across * sides(hand[:, 1:2]),
    ]
    features = [
        hand[:, start:],
        *map(distances, (landmarks, world)),
        *map(_angles, (landmarks, world)),
        DIRECTION_SCALE * ops.concatenate(directions, axis=1),
    ]
    return ops.concatenate(features, axis=1)


def _bones(points: Tensor) -> Tensor:
    starts, ends = _take(points, np.transpose(BONES))
    return unit(ends - starts)


def _angles(landmarks: Tensor) -> Tensor:
    """Cosines. Unlike distances, they are the same for long and short fingers."""
    first, second = _take(_bones(ops.reshape(landmarks, (-1, NUM_LANDMARKS, 3))), _BONE_PAIRS)
    return ops.sum(first * second, axis=2)


def _take(points: Tensor, pairs: np.ndarray | tuple[np.ndarray, ...]) -> list[Tensor]:
    return [ops.take(points, numbers.astype("int32"), axis=1) for numbers in pairs]
