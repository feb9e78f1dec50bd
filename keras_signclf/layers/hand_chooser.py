"""What the layers that leave out an idle hand have in common."""

from typing import Any

import numpy as np
from keras import ops

from .backend import Float32Layer, Shape, Tensor
from .palms import likeliest
from .views import unit

NUM_READINGS = 3
"""Both hands, the first alone, and the second alone."""


class HandChooser(Float32Layer):
    """Of both hands and each alone, takes what is most like a class's mean, by the cosine.

    Both hands have a `lead` in that. Until `train` sets the weights, it always takes both.

    Attributes:
        lead_if_two_handed: The `lead` for classes of which some are made with two hands.
        lead_if_one_handed: That for all others.
    """

    lead_if_two_handed: float
    lead_if_one_handed: float

    def __init__(self, num_classes: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.num_classes = num_classes

    def build(self, input_shape: Shape) -> None:
        def statistic(name: str, shape: Shape, start: str = "zeros") -> Tensor:
            return self.add_weight(shape=shape, initializer=start, trainable=False, name=name)

        size = self.num_features(input_shape[-1])
        self.mean, self.scale = statistic("mean", (size,)), statistic("scale", (size,))
        self.class_means = statistic("class_means", (size, self.num_classes))
        self.lead = statistic("lead", (), "ones")

    def num_features(self, width: int) -> int:
        """The number that describe a reading, given the width of a row of `HandFinder`."""
        raise NotImplementedError

    def has_two_hands(self, outputs: np.ndarray) -> np.ndarray:
        """For each row of this layer's output, whether it describes two hands."""
        raise NotImplementedError

    def forget(self) -> None:
        """Makes it take both hands again."""
        self.scale.assign(ops.zeros_like(self.scale))
        self.lead.assign(1.0)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "num_classes": self.num_classes}

    def _likeness(self, features: Tensor) -> Tensor:
        """The cosine between each row and the nearest class's mean."""
        return ops.max(ops.matmul(unit((features - self.mean) * self.scale), self.class_means), 1)

    def _best(self, rows: Tensor, scores: Tensor) -> Tensor:
        """From each input's readings, one after another, to the one with the highest score."""
        return likeliest(
            ops.reshape(rows, (-1, NUM_READINGS, rows.shape[1])),
            ops.reshape(scores, (-1, NUM_READINGS)),
        )
