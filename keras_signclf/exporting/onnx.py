"""Conversion to ONNX."""

import hashlib
import json
import os
from typing import Any
from unittest import mock

import numpy as np

from ..core.description import Description
from ..core.errors import import_extra
from ..core.private import onnx_passes
from ..layers.backend import on_needed_rows
from ..runtimes.exported import BLANK_CHECKSUM, CHECKSUM_KEY, DESCRIPTION_KEY, onnx_function
from .quantizing import Layout, Quantizer

skip = on_needed_rows  # No branches: tf2onnx writes an `If` that ONNX Runtime rejects.
open_function = onnx_function
_OPSET = 17


def require() -> None:
    """Says how to install the converter and the runtime, if they are missing."""
    for module in ("onnx", "onnxruntime", "tf2onnx"):
        import_extra(module, "onnx")


def convert(graph: Any, description: Description | None, quantizer: Quantizer | None) -> bytes:
    """The content of an `.onnx` file, from a `tf.function` with an input signature."""
    import onnx
    import tf2onnx

    with (
        # To be able to undo a pass that fails, it would copy the whole graph before each one.
        mock.patch.dict(os.environ, {tf2onnx.constants.ENV_TF2ONNX_CATCH_ERRORS: "false"}),
        mock.patch.dict(onnx_passes()) as passes,
    ):
        # It takes half of the time, and ONNX Runtime does the same at once when it loads the file.
        del passes["optimize_transpose"]
        model, _ = tf2onnx.convert.from_function(
            graph, graph.input_signature, opset=_OPSET, custom_op_handlers={"Erfc": (_erfc, [])}
        )
    if quantizer:
        _quantize(model.graph, quantizer)
    onnx.checker.check_model(model)
    if description is None:
        return model.SerializeToString()
    metadata = {DESCRIPTION_KEY: json.dumps(description.to_dict()), CHECKSUM_KEY: BLANK_CHECKSUM}
    onnx.helper.set_model_props(model, metadata)
    content = model.SerializeToString()
    before, _, after = content.rpartition(BLANK_CHECKSUM.encode())
    return before + hashlib.sha256(content).hexdigest().encode() + after


def _erfc(graph: Any, node: Any, *_: Any) -> None:
    """Keras's exact GELU uses this function, which ONNX lacks."""
    one = graph.make_const(f"{node.name}_one", np.array(1, np.float32))
    erf = graph.make_node("Erf", node.input)
    node.type, node.domain = "Sub", ""
    graph.replace_inputs(node, [one.output[0], erf.output[0]])


def _quantize(graph: Any, quantizer: Quantizer) -> None:
    """Stores each kernel small, behind nodes that the runtime folds when the model is loaded."""
    from onnx import TensorProto, helper, numpy_helper

    kinds = ("Conv", "MatMul", "Gemm")
    users = {node.input[1]: node.op_type for node in graph.node if node.op_type in kinds}
    widenings = []
    for tensor in [tensor for tensor in graph.initializer if tensor.name in users]:
        name, window = tensor.name, tuple(range(2, len(tensor.dims)))
        layout = Layout(0, window) if users[name] == "Conv" else Layout(-1)
        if not (small := quantizer(numpy_helper.to_array(tensor), layout)):
            continue
        tensor.CopyFrom(numpy_helper.from_array(small.values, f"{name}_stored"))
        wide = name if small.scales is None else f"{name}_wide"
        widenings.append(helper.make_node("Cast", [tensor.name], [wide], to=TensorProto.FLOAT))
        if small.scales is not None:
            scales = small.scales.reshape(-1, *[1] * (small.values.ndim - 1 - small.axis))
            graph.initializer.append(numpy_helper.from_array(scales, f"{name}_scales"))
            widenings.append(helper.make_node("Mul", [wide, f"{name}_scales"], [name]))
    for node in widenings[::-1]:
        graph.node.insert(0, node)
