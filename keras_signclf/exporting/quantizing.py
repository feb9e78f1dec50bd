"""Storing weights in fewer bits.

Where a runtime also rounds a layer's inputs, it scales each row by itself. So an answer never
depends on its batch, and no sample data is needed.
"""

from dataclasses import dataclass

import keras
import numpy as np

from ..layers.answer import has_answer
from ..models.parts import Parts

MAX_INT8 = 127
# Where each output sums fewer inputs, rounding them takes more time than integers save.
MIN_INPUTS_FOR_INTEGERS = 128
_MIN_SIZE = 2048


@dataclass(frozen=True)
class Layout:
    """The axes of a kernel that run over its outputs and, in a convolution, over its window."""

    output: int
    window: tuple[int, ...] = ()


@dataclass(frozen=True)
class Quantized:
    """`values`, times `scales` along `axis` if they are integers."""

    values: np.ndarray
    scales: np.ndarray | None = None
    axis: int = 0


class Quantizer:
    """Quantizes a model's large kernels, wherever a converter has put them.

    Other constants, such as the spectrogram's waves, need their full precision.
    """

    def __init__(self, mode: str, model: keras.Model) -> None:
        self._mode = mode
        # Converters reorder a kernel's values, and fold normalisation in, but keep their number.
        self._sizes = {np.prod(weight.shape) for weight in model.weights if len(weight.shape) > 1}
        if has_answer(model):
            parts = Parts(model)
            if familiarity := parts.answer.familiarity:
                self._sizes.add(familiarity.centres.size)
            self._sizes -= {np.prod(kernel.shape) for kernel in parts.precise_kernels()}

    def __call__(
        self, array: np.ndarray, layout: Layout, limit: int = MAX_INT8
    ) -> Quantized | None:
        """The small form of `array`, if it is such a kernel. Integers stay within ±`limit`."""
        if array.dtype != np.float32 or array.size < _MIN_SIZE or array.size not in self._sizes:
            return None
        if self._mode == "float16":
            return Quantized(array.astype(np.float16))
        axis = layout.output % array.ndim
        others = tuple(other for other in range(array.ndim) if other != axis)
        scales = np.maximum(np.abs(array).max(axis=others, keepdims=True), 1e-12) / limit
        return Quantized(_round(array / scales, layout.window, limit), scales.ravel(), axis)


def _round(steps: np.ndarray, window_axes: tuple[int, ...], limit: int) -> np.ndarray:
    """Carries each rounding error on to the next weight of its window.

    Neighbouring inputs are alike, so such errors cancel where independent ones would add up.
    """
    first_axes = range(len(window_axes))
    moved = np.moveaxis(steps, window_axes, first_axes)
    windows = moved.reshape(-1, *moved.shape[len(window_axes) :])
    rounded = np.diff(np.rint(windows.cumsum(axis=0)), axis=0, prepend=0).clip(-limit, limit)
    return np.moveaxis(rounded.reshape(moved.shape), first_axes, window_axes).astype(np.int8, "C")
