"""Conversion to LiteRT, with built-in operations only."""

import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from ..core.description import Description
from ..core.errors import import_extra
from ..core.private import litert_schema, pack_litert, unpack_litert, with_constant_weights
from ..layers.backend import Take
from ..runtimes.exported import CHECKSUM_KEY, DESCRIPTION_KEY, litert_function
from .litert_metadata import LABELS_FILE, METADATA_NAME, metadata_for
from .quantizing import MIN_INPUTS_FOR_INTEGERS, Layout, Quantized, Quantizer

schema = litert_schema()
_OPERATIONS = schema.BuiltinOperator
_LAYOUTS = {
    _OPERATIONS.CONV_2D: Layout(0, (1, 2)),
    _OPERATIONS.DEPTHWISE_CONV_2D: Layout(3, (1, 2)),
    _OPERATIONS.FULLY_CONNECTED: Layout(0),
    _OPERATIONS.BATCH_MATMUL: Layout(-1),
}
_IN_INTEGERS = (_OPERATIONS.FULLY_CONNECTED, _OPERATIONS.CONV_2D)
_MIN_SHARED_BYTES = 1024
_ALIGNMENT = 16


open_function = litert_function


def require() -> None:
    """Says how to install the runtime, if it is missing."""
    import_extra("ai_edge_litert.interpreter", "litert")


def skip(
    needed: tf.Tensor, function: Callable[..., tf.Tensor], take: Take, others: tf.Tensor
) -> tf.Tensor:
    """Loops over the needed rows, since XNNPACK runs no batch whose size is computed."""

    def run_next(waiting: tf.Tensor, outputs: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        row = tf.argmax(waiting, output_type=tf.int32)
        inputs = [tf.reshape(each, (1, *each.shape[1:])) for each in take(tf.reshape(row, (1,)))]
        # The weights stay inside the loop. Passed in, they would be laid out anew on every call.
        with tf.init_scope():
            signature = [tf.TensorSpec(each.shape, each.dtype) for each in inputs]
            graph = tf.function(function, autograph=False).get_concrete_function(*signature)
            frozen = with_constant_weights(graph)
        is_row = tf.cast(waiting >= tf.reduce_max(waiting), tf.float32)
        kept = outputs * tf.expand_dims(1 - is_row, 1)
        return waiting * (1 - is_row), kept + tf.expand_dims(is_row, 1) * frozen(*inputs)[0]

    flags = tf.cast(needed, tf.float32)
    start = flags * tf.cumsum(flags), others  # Each needed row has a number of its own.
    return tf.while_loop(lambda waiting, _: tf.reduce_max(waiting) > 0, run_next, start)[1]


def convert(graph: Any, description: Description | None, quantizer: Quantizer | None) -> bytes:
    """The content of a `.tflite` file, from a `tf.function` with an input signature."""
    frozen = with_constant_weights(graph.get_concrete_function(), keep_branches=True)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen], tf.Module())
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
    model = unpack_litert(converter.convert())
    main = model.subgraphs[0]
    main.outputs = sorted(main.outputs, key=lambda number: len(main.tensors[number].shape))
    _share_equal_buffers(model)
    if quantizer:
        _quantize(model, quantizer)
    if description:
        _add_metadata(model, metadata_for(description))
    model.buffers = [_AlignedBuffer(buffer) for buffer in model.buffers]
    content = pack_litert(model)
    return _with_attachments(content, description) if description else content


@dataclass(frozen=True)
class _AlignedBuffer:
    """The schema asks for aligned buffers, but its Python classes do not write them so."""

    buffer: Any

    def Pack(self, builder: Any) -> int:
        if self.buffer.data is not None:
            builder.Prep(_ALIGNMENT, self.buffer.data.nbytes)
        return self.buffer.Pack(builder)


def _add_metadata(model: Any, content: bytes) -> None:
    entry, buffer = schema.MetadataT(), schema.BufferT()
    entry.name, entry.buffer = METADATA_NAME, len(model.buffers)
    buffer.data = np.frombuffer(content, np.uint8)
    model.buffers.append(buffer)
    model.metadata = [*(model.metadata or ()), entry]


def _with_attachments(content: bytes, description: Description) -> bytes:
    """A zip archive after the model is LiteRT's own way to attach files."""
    attachments = {
        DESCRIPTION_KEY: json.dumps(description.to_dict()),
        LABELS_FILE: "\n".join(description.class_names),
        CHECKSUM_KEY: hashlib.sha256(content).hexdigest(),
    }
    file = io.BytesIO(content)
    with zipfile.ZipFile(file, "a") as archive:
        for name, text in attachments.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return file.getvalue()


def _share_equal_buffers(model: Any) -> None:
    """The converter stores a network's weights again for each branch that uses it."""
    first: dict[bytes, int] = {}
    moved = {}
    for number, buffer in enumerate(model.buffers):
        if buffer.data is not None and buffer.data.size >= _MIN_SHARED_BYTES:
            moved[number] = first.setdefault(hashlib.sha256(buffer.data).digest(), number)
            buffer.data = buffer.data if moved[number] == number else None
    for graph in model.subgraphs:
        for tensor in graph.tensors:
            tensor.buffer = moved.get(tensor.buffer, tensor.buffer)


def _quantize(model: Any, quantizer: Quantizer) -> None:
    """Stores each kernel small.

    Given an int8 kernel, a dense layer or a convolution rounds each input to int8 as well, and
    multiplies integers. Any other kernel gets an operation that widens it when the model is loaded.
    """
    code = schema.OperatorCodeT()
    code.builtinCode = code.deprecatedBuiltinCode = _OPERATIONS.DEQUANTIZE
    code.version = 5
    model.operatorCodes.append(code)
    quantized = dict(_quantized_buffers(model, quantizer))
    for number, small in quantized.items():
        model.buffers[number].data = small.values.ravel().view(np.uint8)
    for graph in model.subgraphs:
        in_integers = _kernels_for_integers(model, graph)
        for number, kernel in enumerate(list(graph.tensors)):
            if kernel.buffer not in quantized:
                continue
            if number in in_integers and quantized[kernel.buffer].scales is not None:
                graph.tensors[number] = _stored_tensor(quantized[kernel.buffer], kernel)
            else:
                widening = schema.OperatorT()
                widening.opcodeIndex = len(model.operatorCodes) - 1
                widening.inputs, widening.outputs = [len(graph.tensors)], [number]
                graph.operators.insert(0, widening)
                graph.tensors.append(_stored_tensor(quantized[kernel.buffer], kernel))
                kernel.buffer = 0  # By convention, the empty buffer.


def _kernels_for_integers(model: Any, graph: Any) -> set[int]:
    """The tensors that are used only as kernels of operations that are quicker in integers."""
    kernels: set[int] = set()
    others: set[int] = set()
    for operation in graph.operators:
        code = model.operatorCodes[operation.opcodeIndex].builtinCode
        for position, tensor in enumerate(operation.inputs):
            (kernels if code in _IN_INTEGERS and position == 1 else others).add(tensor)
    return {
        number
        for number in kernels - others
        if np.prod(graph.tensors[number].shape[1:]) >= MIN_INPUTS_FOR_INTEGERS
    }


def _quantized_buffers(model: Any, quantizer: Quantizer) -> Iterator[tuple[int, Quantized]]:
    for graph in model.subgraphs:
        for operation in graph.operators:
            layout = _LAYOUTS.get(model.operatorCodes[operation.opcodeIndex].builtinCode)
            if layout is None:
                continue
            kernel = graph.tensors[operation.inputs[1]]
            data = model.buffers[kernel.buffer].data
            if data is None or not data.size:  # Computed, as in attention.
                continue
            if small := quantizer(data.view("<f4").reshape(kernel.shape), layout):
                yield kernel.buffer, small


def _stored_tensor(small: Quantized, kernel: Any) -> Any:
    tensor = schema.TensorT()
    tensor.name, tensor.shape, tensor.buffer = b"stored", kernel.shape, kernel.buffer
    tensor.type = schema.TensorType.FLOAT16
    if small.scales is not None:
        tensor.type = schema.TensorType.INT8
        tensor.quantization = schema.QuantizationParametersT()
        tensor.quantization.scale = small.scales
        tensor.quantization.zeroPoint = np.zeros(len(small.scales), np.int64)
        tensor.quantization.quantizedDimension = small.axis
    return tensor
