"""The angles between a hand's bones, as models of formats 2 and 3 compute them."""

import numpy as np
from keras import ops

from ..core.hand import BONES
from .backend import Float32Layer, Shape, Tensor, register
from .hand_features import NUM_DISTANCES, NUM_LANDMARKS, NUM_POOLED, PAIRS

_STARTS, _ENDS = np.transpose(BONES)
_FIRST, _SECOND = np.triu_indices(len(_ENDS), 1)
NUM_ANGLES = 2 * len(_FIRST)
# Where the distance between two landmarks is, after a first column of zeros.
_COLUMNS = np.zeros((NUM_LANDMARKS, NUM_LANDMARKS), "int32")
_COLUMNS[PAIRS] = _COLUMNS[PAIRS[::-1]] = 1 + np.arange(NUM_DISTANCES // 2)


@register
class AppendBoneAngles(Float32Layer):
    """Appends the cosine between every two bones to the output of `HandFeatures`.

    Unlike distances, angles are the same for long and short fingers. No hand still gives zeros.
    """

    def call(self, features: Tensor) -> Tensor:
        distances = features[:, NUM_POOLED : NUM_POOLED + NUM_DISTANCES]
        squares = ops.square(ops.reshape(distances, (-1, NUM_DISTANCES // 2)))
        squares = ops.pad(squares, [(0, 0), (1, 0)])

        def between(first: np.ndarray, second: np.ndarray) -> Tensor:
            return ops.take(squares, _COLUMNS[first, second], axis=1)

        # The law of cosines, for the bones from a to b and from c to d.
        a, b, c, d = _STARTS[_FIRST], _ENDS[_FIRST], _STARTS[_SECOND], _ENDS[_SECOND]
        products = (between(a, d) + between(b, c) - between(a, c) - between(b, d)) / 2
        cosines = products * ops.rsqrt(between(a, b) * between(c, d) + 1e-12)
        return ops.concatenate([features, ops.reshape(cosines, (-1, NUM_ANGLES))], axis=1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], input_shape[1] + NUM_ANGLES)
