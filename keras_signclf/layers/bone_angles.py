"""The angles between a hand's bones."""

import numpy as np
from keras import ops

from .forms import Float32Layer, Shape, Tensor, register
from .hand_features import NUM_DISTANCES, NUM_LANDMARKS, NUM_POOLED, PAIRS

# Each finger has four bones, and its first starts at the wrist, landmark 0.
_ENDS = np.arange(1, NUM_LANDMARKS)
_STARTS = np.where(_ENDS % 4 == 1, 0, _ENDS - 1)
_FIRST, _SECOND = np.triu_indices(len(_ENDS), 1)
NUM_ANGLES = 2 * len(_FIRST)


@register
class AppendBoneAngles(Float32Layer):
    """Appends the cosine between every two bones to the output of `HandFeatures`.

    Unlike distances, angles are the same for long and short fingers. No hand still gives zeros.
    """

    def call(self, features: Tensor) -> Tensor:
        distances = features[:, NUM_POOLED : NUM_POOLED + NUM_DISTANCES]
        squares = ops.square(ops.reshape(distances, (-1, NUM_DISTANCES // 2)))
        products, first, second = (
            ops.matmul(squares, _dot_products(*bones))
            for bones in ((_FIRST, _SECOND), (_FIRST, _FIRST), (_SECOND, _SECOND))
        )
        cosines = products * ops.rsqrt(first * second + 1e-12)
        return ops.concatenate([features, ops.reshape(cosines, (-1, NUM_ANGLES))], axis=1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], input_shape[1] + NUM_ANGLES)


def _dot_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The matrix from squared distances to dot products of bones, by the law of cosines."""
    points = np.eye(NUM_LANDMARKS, dtype="float32")
    bones = points[:, _ENDS] - points[:, _STARTS]
    one, other = (bones[ends] for ends in PAIRS)
    return -(one[:, first] * other[:, second] + other[:, first] * one[:, second]) / 2
