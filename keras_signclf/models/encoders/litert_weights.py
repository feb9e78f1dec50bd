"""Filling Keras layers from a `.tflite` file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np

from ...core.private import litert_schema
from ...layers.backend import Tensor


class Loader:
    """Calls layers, filling each with the next weights of a LiteRT file if there is one."""

    def __init__(self, path: Path | None) -> None:
        self._arrays = _stored_weights(path) if path else None

    def __call__(self, layer: keras.Layer, x: Tensor) -> Tensor:
        x = layer(x)
        if self._arrays:
            # LiteRT keeps the output channels first.
            for weight in layer.weights:
                weight.assign(np.moveaxis(next(self._arrays), 0, -1).reshape(weight.shape))
        return x


def _stored_weights(path: Path) -> Iterator[np.ndarray]:
    """The file's float16 and quantized weights, in the order in which its operations use them."""
    schema = litert_schema()
    model = schema.Model.GetRootAs(path.read_bytes())
    graph, widened = model.Subgraphs(0), {}
    for operation in map(graph.Operators, range(graph.OperatorsLength())):
        for index in operation.InputsAsNumpy():
            tensor = graph.Tensors(index)
            buffer = model.Buffers(tensor.Buffer())
            if tensor.Type() == schema.TensorType.FLOAT16:  # This operation only widens them.
                stored = buffer.DataAsNumpy().view("<f2").reshape(tensor.ShapeAsNumpy())
                widened[operation.Outputs(0)] = stored.astype(np.float32)
            elif index in widened:
                yield widened[index]
            elif (
                buffer.DataLength()
                and tensor.Quantization()
                and tensor.Quantization().ScaleLength()
            ):
                is_kernel = tensor.Type() == schema.TensorType.INT8
                yield _dequantized(buffer.DataAsNumpy().view("i1" if is_kernel else "<i4"), tensor)


def _dequantized(values: np.ndarray, tensor: Any) -> np.ndarray:
    shape, quantization = tensor.ShapeAsNumpy(), tensor.Quantization()
    # Some converters give a bias the axis of its kernel.
    axis = min(quantization.QuantizedDimension(), len(shape) - 1)
    scales = quantization.ScaleAsNumpy().reshape(-1, *[1] * (len(shape) - 1 - axis))
    return (values.reshape(shape) * scales).astype(np.float32)
