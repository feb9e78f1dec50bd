"""Local response normalisation."""

from typing import Any

import keras
import numpy as np
from keras import ops

from .backend import Shape, Tensor, can_fuse, fused, is_portable, register, traced_once


@register
class LRN(keras.layers.Layer):
    """Divides each channel by the strength of its neighbours, as AlexNet does.

    The result is `x / (bias + alpha * s) ** beta`, where `s` sums the squares of the channels
    within `depth_radius`. As in `tf.nn.local_response_normalization`, `alpha` is not divided
    by the window's size. The layer takes (batch, ..., channels), and keeps that shape.

    A model that holds it exports to LiteRT and ONNX with `keras_signclf.export`, and on the
    TensorFlow back end also with Keras's `model.export`.

    Args:
        depth_radius: How many channels on each side count as neighbours.
        bias: Added to the scaled sum, so that nothing is divided by zero.
        alpha: Scales the sum of squares.
        beta: The exponent.
        **kwargs: Those of every Keras layer, such as `name` and `dtype`.

    Raises:
        ValueError: If `depth_radius` is negative.

    Examples:
        >>> layer = ksc.layers.LRN(depth_radius=1, bias=1, alpha=1, beta=1)
        >>> keras.ops.convert_to_numpy(layer(np.ones((1, 3), "float32"))).round(2)
        array([[0.33, 0.25, 0.33]], dtype=float32)
    """

    def __init__(
        self,
        depth_radius: int = 5,
        bias: float = 2.0,
        alpha: float = 1e-3,
        beta: float = 0.75,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if depth_radius < 0:
            raise ValueError(f"Expected `depth_radius` of 0 or more, got {depth_radius}.")
        self.depth_radius = depth_radius
        self.bias = bias
        self.alpha = alpha
        self.beta = beta

    def call(self, inputs: Tensor) -> Tensor:
        # Squares overflow float16.
        x = ops.cast(inputs, keras.backend.result_type(self.compute_dtype, "float32"))
        if can_fuse(x):
            outputs = _with_own_gradient(x, self.depth_radius, self.bias, self.alpha, self.beta)
        else:
            sums = _sums_by_product(x * x, self.depth_radius)
            outputs = x * _scale(self.bias + self.alpha * sums, self.beta)
        return ops.cast(outputs, self.compute_dtype)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "depth_radius": self.depth_radius,
            "bias": self.bias,
            "alpha": self.alpha,
            "beta": self.beta,
        }


@traced_once
def _with_own_gradient(x: Tensor, radius: int, bias: float, alpha: float, beta: float) -> Tensor:
    """Written out, the gradient keeps one tensor from the forward pass in place of five."""

    @ops.custom_gradient
    def normalize(x: Tensor) -> Any:
        bases = _bases(x, radius, bias, alpha)

        def gradient(upstream: Tensor) -> Tensor:
            pulls = _pulls_on_neighbours(x, bases, upstream, beta)
            return _gradient(x, bases, upstream, pulls, radius, alpha, beta)

        return _scaled(x, bases, beta), gradient

    return normalize(x)


def _sums_by_product(values: Tensor, radius: int) -> Tensor:
    """Each channel's sum with its neighbours, in one operation."""
    channels = np.arange(values.shape[-1])
    band = ops.convert_to_tensor(1.0 * (abs(channels[:, None] - channels) <= radius), values.dtype)
    if is_portable() and len(values.shape) == 4:  # The product below gives invalid ONNX.
        return ops.conv(values, ops.reshape(band, (1, 1, *band.shape)), data_format="channels_last")
    rows = ops.matmul(ops.reshape(values, (-1, len(channels))), band)
    return ops.reshape(rows, ops.shape(values))


def _sums_by_shifts(values: Tensor, radius: int) -> Tensor:
    """The same, with less arithmetic, but in many operations unless they are fused."""
    *others, count = values.shape
    padded = ops.pad(values, [(0, 0)] * len(others) + [(radius, radius)])
    return sum(padded[..., first : first + count] for first in range(2 * radius + 1))


def _scale(bases: Tensor, beta: float) -> Tensor:
    if beta != 0.75:
        return ops.power(bases, -beta)
    root = ops.rsqrt(bases)  # Two square roots are several times faster than a power.
    return root * root * ops.rsqrt(root)


@fused
def _bases(x: Tensor, radius: int, bias: float, alpha: float) -> Tensor:
    return bias + alpha * _sums_by_shifts(x * x, radius)


@fused
def _scaled(x: Tensor, bases: Tensor, beta: float) -> Tensor:
    return x * _scale(bases, beta)


@fused
def _pulls_on_neighbours(x: Tensor, bases: Tensor, upstream: Tensor, beta: float) -> Tensor:
    return upstream * x * _scale(bases, beta) / bases


@fused
def _gradient(
    x: Tensor,
    bases: Tensor,
    upstream: Tensor,
    pulls: Tensor,
    radius: int,
    alpha: float,
    beta: float,
) -> Tensor:
    return upstream * _scale(bases, beta) - 2 * alpha * beta * x * _sums_by_shifts(pulls, radius)
