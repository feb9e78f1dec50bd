"""Local response normalisation."""

from typing import Any

import keras
import numpy as np
from keras import ops

from .forms import Shape, Tensor, fused, is_portable, register


@register
class LRN(keras.layers.Layer):
    """Divides each channel by the strength of its neighbours, as AlexNet does.

    The result is `x / (bias + alpha * s) ** beta`, where `s` sums the squares of the channels
    within `depth_radius`. As in `tf.nn.local_response_normalization`, `alpha` is not divided
    by the window's size. Channels are the last axis, and the shape is kept.

    >>> LRN(depth_radius=2)(np.ones((1, 4, 4, 8), "float32")).shape
    TensorShape([1, 4, 4, 8])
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
        self.depth_radius, self.bias, self.alpha, self.beta = depth_radius, bias, alpha, beta

    def call(self, inputs: Tensor) -> Tensor:
        channels = np.arange(inputs.shape[-1])
        band = self.alpha * (abs(channels[:, None] - channels) <= self.depth_radius)
        # Squares overflow float16.
        dtype = keras.backend.result_type(self.compute_dtype, "float32")
        x, band = ops.cast(inputs, dtype), ops.convert_to_tensor(band, dtype)

        def window_sums(values: Tensor) -> Tensor:
            if is_portable() and len(x.shape) == 4:  # The product below gives invalid ONNX.
                kernel = ops.reshape(band, (1, 1, *band.shape))
                return ops.conv(values, kernel, data_format="channels_last")
            rows = ops.matmul(ops.reshape(values, (-1, len(channels))), band)
            return ops.reshape(rows, ops.shape(values))

        # Written out, the gradient keeps one tensor from the forward pass in place of five.
        @ops.custom_gradient
        def normalize(x: Tensor) -> Any:
            sums = window_sums(x * x)

            def gradient(*arguments: Tensor, upstream: Tensor = None) -> Tensor:
                known = x, sums, arguments[0] if upstream is None else upstream
                shared = window_sums(_pull_on_neighbours(*known, self.bias, self.beta))
                return _gradient(*known, shared, self.bias, self.beta)

            return _scaled(x, sums, self.bias, self.beta), gradient

        return ops.cast(normalize(x), self.compute_dtype)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        names = ("depth_radius", "bias", "alpha", "beta")
        return super().get_config() | {name: getattr(self, name) for name in names}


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
