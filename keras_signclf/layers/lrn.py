"""Local response normalisation."""

from typing import Any

import keras
import numpy as np
from keras import ops

from .backend import Shape, Tensor, fused, is_portable, register, traced_once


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
        channels = np.arange(inputs.shape[-1])
        are_neighbours = abs(channels[:, None] - channels) <= self.depth_radius
        dtype = keras.backend.result_type(
            self.compute_dtype, "float32"
        )  # Squares overflow float16.
        x, band = ops.cast(inputs, dtype), ops.convert_to_tensor(self.alpha * are_neighbours, dtype)
        if is_portable() or keras.backend.backend() == "torch":
            outputs = _scaled(x, _window_sums(x * x, band), self.bias, self.beta)
        else:
            outputs = _normalize_with_own_gradient(x, band, self.bias, self.beta)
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
def _normalize_with_own_gradient(x: Tensor, band: Tensor, bias: float, beta: float) -> Tensor:
    """Written out, the gradient keeps one tensor from the forward pass in place of five."""

    @ops.custom_gradient
    def normalize(x: Tensor) -> Any:
        sums = _window_sums(x * x, band)

        def gradient(upstream: Tensor) -> Tensor:
            shared = _window_sums(_pull_on_neighbours(x, sums, upstream, bias, beta), band)
            return _gradient(x, sums, upstream, shared, bias, beta)

        return _scaled(x, sums, bias, beta), gradient

    return normalize(x)


def _window_sums(values: Tensor, band: Tensor) -> Tensor:
    if is_portable() and len(values.shape) == 4:  # The product below gives invalid ONNX.
        return ops.conv(values, ops.reshape(band, (1, 1, *band.shape)), data_format="channels_last")
    rows = ops.matmul(ops.reshape(values, (-1, band.shape[0])), band)
    return ops.reshape(rows, ops.shape(values))


def _scale(sums: Tensor, bias: float, beta: float) -> Tensor:
    if beta != 0.75:
        return ops.power(bias + sums, -beta)
    root = ops.rsqrt(bias + sums)  # Two square roots are several times faster than a power.
    return root * root * ops.rsqrt(root)


@fused
def _scaled(x: Tensor, sums: Tensor, bias: float, beta: float) -> Tensor:
    return x * _scale(sums, bias, beta)


@fused
def _pull_on_neighbours(
    x: Tensor, sums: Tensor, upstream: Tensor, bias: float, beta: float
) -> Tensor:
    return upstream * x * _scale(sums, bias, beta) / (bias + sums)


@fused
def _gradient(
    x: Tensor, sums: Tensor, upstream: Tensor, shared: Tensor, bias: float, beta: float
) -> Tensor:
    return upstream * _scale(sums, bias, beta) - 2 * beta * x * shared
