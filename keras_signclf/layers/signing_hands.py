"""Leaving out a hand that takes no part in the sign."""

from typing import Any

import numpy as np
from keras import ops

from ..core.hand import NUM_HANDS, SIGHTING_SIZE
from .backend import Float32Layer, Shape, Tensor, register
from .hand_pose import hand_pose, places, pose_size, presence
from .palms import likeliest
from .views import unit

# Both hands, the first alone, and the second alone.
_READINGS = np.array([[1, 1], [1, 0], [0, 1]], "float32")[:, :, None]
_HIGHER_HAND_LEAD = 0.1  # For each whole picture's height. An idle hand tends to hang.


@register
class SigningHands(Float32Layer):
    """From the output of `HandFinder` to the pose of the hands that sign, and their sightings.

    Of both hands and each alone, it takes the one whose pose is most like a class's mean, by the
    cosine. Both have a `lead` in that. Until `train` sets the weights, it always takes both.
    """

    def __init__(self, num_classes: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.num_classes = num_classes

    def build(self, input_shape: Shape) -> None:
        def statistic(name: str, shape: Shape, start: str = "zeros") -> Tensor:
            return self.add_weight(shape=shape, initializer=start, trainable=False, name=name)

        size = pose_size(input_shape[2])
        self.mean, self.scale = statistic("mean", (size,)), statistic("scale", (size,))
        self.class_means = statistic("class_means", (size, self.num_classes))
        self.lead = statistic("lead", (), "ones")

    def call(self, hands: Tensor) -> Tensor:
        readings = ops.reshape(ops.expand_dims(hands, 1) * _READINGS, (-1, *hands.shape[1:]))
        poses, is_there = hand_pose(readings), presence(readings)
        cosines = ops.matmul(unit((poses - self.mean) * self.scale), self.class_means)
        count = ops.sum(is_there, axis=(1, 2))
        height = 1 - ops.sum(ops.mean(places(readings)[:, :, :, 1], axis=2), axis=1)
        leads = ops.where(count > 1, self.lead, _HIGHER_HAND_LEAD * height)
        scores = ops.where(count > 0, ops.max(cosines, axis=1) + leads, -1e3)
        sightings = ops.reshape(readings[:, :, :SIGHTING_SIZE], (-1, NUM_HANDS * SIGHTING_SIZE))
        rows = ops.concatenate([poses, sightings], axis=1)
        num_readings = len(_READINGS)
        return likeliest(
            ops.reshape(rows, (-1, num_readings, rows.shape[1])),
            ops.reshape(scores, (-1, num_readings)),
        )

    def forget(self) -> None:
        """Makes it take both hands again."""
        self.scale.assign(ops.zeros_like(self.scale))
        self.lead.assign(1.0)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], pose_size(input_shape[2]) + NUM_HANDS * SIGHTING_SIZE)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "num_classes": self.num_classes}
