"""Conversion to LiteRT, with built-in operations only."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from ..description import Description
from ..errors import import_extra
from ..runtimes import METADATA_KEY
from .quantizing import Quantized, Quantizer

_OPERATIONS = schema.BuiltinOperator
# The axis of each kind of kernel that runs over the output channels.
_OUTPUT_AXES = {
    _OPERATIONS.CONV_2D: 0,
    _OPERATIONS.FULLY_CONNECTED: 0,
    _OPERATIONS.DEPTHWISE_CONV_2D: 3,
    _OPERATIONS.BATCH_MATMUL: -1,
}


def require() -> None:
    import_extra("ai_edge_litert.interpreter", "litert")


def write(graph: Any, description: Description, quantizer: Quantizer | None, path: Path) -> None:
    frozen = convert_variables_to_constants_v2(graph.get_concrete_function())
    converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen], tf.Module())
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
    content = converter.convert()
    path.write_bytes(_quantize(content, quantizer) if quantizer else content)
    # A zip archive after the model is LiteRT's own way to attach files.
    with zipfile.ZipFile(path, "a") as attachments:
        attachments.writestr(zipfile.ZipInfo(METADATA_KEY), json.dumps(description.to_dict()))
        attachments.writestr(zipfile.ZipInfo("labels.txt"), "\n".join(description.class_names))


def _quantize(content: bytes, quantizer: Quantizer) -> bytes:
    """Stores each kernel small, behind an operation that widens it when the model is loaded."""
    model = flatbuffer_utils.read_model_from_bytearray(content)
    graph = model.subgraphs[0]
    code = schema.OperatorCodeT()
    code.builtinCode = code.deprecatedBuiltinCode = _OPERATIONS.DEQUANTIZE
    code.version = 5
    model.operatorCodes.append(code)
    widenings, stored_at = [], {}
    for operation in graph.operators:
        axis = _OUTPUT_AXES.get(model.operatorCodes[operation.opcodeIndex].builtinCode)
        if axis is None or (kernel := graph.tensors[operation.inputs[1]]).buffer == 0:
            continue
        if kernel.buffer not in stored_at:
            buffer = model.buffers[kernel.buffer]
            array = np.zeros(0) if buffer.data is None else buffer.data.view("<f4")
            if not array.size or not (small := quantizer(array.reshape(kernel.shape), axis)):
                continue
            buffer.data = small.values.ravel().view(np.uint8)
            stored_at[kernel.buffer] = len(graph.tensors)
            graph.tensors.append(_stored_tensor(small, kernel))
        widening = schema.OperatorT()
        widening.opcodeIndex = len(model.operatorCodes) - 1
        widening.inputs, widening.outputs = [stored_at[kernel.buffer]], [operation.inputs[1]]
        widenings.append(widening)
        kernel.buffer = 0  # By convention, the empty buffer.
    graph.operators = widenings + graph.operators
    return flatbuffer_utils.convert_object_to_bytearray(model)


def _stored_tensor(small: Quantized, kernel: Any) -> Any:
    tensor = schema.TensorT()
    tensor.name, tensor.shape, tensor.buffer = kernel.name + b"_stored", kernel.shape, kernel.buffer
    tensor.type = schema.TensorType.FLOAT16
    if small.scales is not None:
        tensor.type = schema.TensorType.INT8
        tensor.quantization = schema.QuantizationParametersT()
        tensor.quantization.scale = small.scales
        tensor.quantization.zeroPoint = np.zeros(len(small.scales), np.int64)
        tensor.quantization.quantizedDimension = small.axis
    return tensor
