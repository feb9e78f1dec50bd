"""Pixels to 0..1."""

from typing import Any

import keras
from keras import ops

from .backend import Shape, Tensor, register


@register
class Normalize255(keras.layers.Layer):
    """Turns pixels in 0..255, uint8 or float and of any shape, into floats in 0..1.

    Leave it out before `keras.applications` networks that rescale their own input.

    Args:
        **kwargs: Those of every Keras layer, such as `name` and `dtype`.

    Examples:
        >>> pixels = np.array([0, 51, 255], "uint8")
        >>> keras.ops.convert_to_numpy(ksc.layers.Normalize255()(pixels))
        array([0. , 0.2, 1. ], dtype=float32)
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)

    def call(self, pixels: Tensor) -> Tensor:
        return ops.cast(pixels, self.compute_dtype) / 255

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape
