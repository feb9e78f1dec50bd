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
from .quantizing import Quantizer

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

    from .onnx_quantizing import quantize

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
        quantize(model.graph, quantizer)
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
