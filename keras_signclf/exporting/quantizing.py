"""Storing weights in fewer bits. The arithmetic stays in float32.

Only stored weights change, so an answer never depends on its batch, and no sample data is needed.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import keras
import numpy as np

_MIN_SIZE = 2048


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

    def __init__(self, mode: str, weights: Iterable[keras.Variable]) -> None:
        self._mode = mode
        # Converters reorder a kernel's values, and fold normalisation in, but keep their number.
        self._sizes = {int(np.prod(weight.shape)) for weight in weights if len(weight.shape) > 1}

    def __call__(self, array: np.ndarray, output_axis: int) -> Quantized | None:
        if array.dtype != np.float32 or array.size < _MIN_SIZE or array.size not in self._sizes:
            return None
        if self._mode == "float16":
            return Quantized(array.astype(np.float16))
        axis = output_axis % array.ndim
        others = tuple(other for other in range(array.ndim) if other != axis)
        scales = np.maximum(np.abs(array).max(axis=others, keepdims=True), 1e-12) / 127
        return Quantized(np.rint(array / scales).astype(np.int8), scales.ravel(), axis)
