"""Leaving out a hand that takes no part in the sign in a photo."""

import numpy as np
from keras import ops

from ..core.hand import NUM_HANDS, SIGHTING_SIZE
from .backend import Shape, Tensor, register
from .hand_chooser import HandChooser
from .hand_pose import hand_pose, places, pose_size, presence

_READINGS = np.array([[1, 1], [1, 0], [0, 1]], "float32")[:, :, None]
_HIGHER_HAND_LEAD = 0.1  # For each whole picture's height. An idle hand tends to hang.


@register
class SigningHands(HandChooser):
    """From the output of `HandFinder` to the pose of the hands that sign, and their sightings."""

    lead_if_two_handed = 0.25
    lead_if_one_handed = -3.0  # More than any cosine can make up for.

    def call(self, hands: Tensor) -> Tensor:
        readings = ops.reshape(ops.expand_dims(hands, 1) * _READINGS, (-1, *hands.shape[1:]))
        poses, count = hand_pose(readings), ops.sum(presence(readings), axis=(1, 2))
        height = 1 - ops.sum(ops.mean(places(readings)[:, :, :, 1], axis=2), axis=1)
        leads = ops.where(count > 1, self.lead, _HIGHER_HAND_LEAD * height)
        scores = ops.where(count > 0, self._likeness(poses) + leads, -1e3)
        sightings = ops.reshape(readings[:, :, :SIGHTING_SIZE], (-1, NUM_HANDS * SIGHTING_SIZE))
        return self._best(ops.concatenate([poses, sightings], axis=1), scores)

    def num_features(self, width: int) -> int:
        return pose_size(width)

    def has_two_hands(self, outputs: np.ndarray) -> np.ndarray:
        return outputs[:, -NUM_HANDS * SIGHTING_SIZE :: SIGHTING_SIZE].min(axis=1) > 0

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], pose_size(input_shape[2]) + NUM_HANDS * SIGHTING_SIZE)
