"""Quantizing an ONNX graph, with standard operations only.

ONNX Runtime's own dynamic quantizer takes one scale for a whole batch, so an answer would depend
on the inputs beside it.
"""

from typing import Any

import numpy as np
from onnx import TensorProto, numpy_helper
from onnx.helper import make_node

from .quantizing import MAX_INT8, MIN_INPUTS_FOR_INTEGERS, Layout, Quantized, Quantizer

# Without VNNI, x86 processors add two products of bytes in 16 bits. This keeps them from clipping.
_MAX_INT7 = 63
_INPUT_STEP, _INPUT_ZERO, _LEAST_PEAK = "input_step", "input_zero", "least_peak"
_CONSTANTS: dict[str, np.ndarray] = {
    _INPUT_STEP: np.array(1 / MAX_INT8, np.float32),
    _INPUT_ZERO: np.array(MAX_INT8 + 1, np.uint8),
    _LEAST_PEAK: np.array(1e-20, np.float32),
}


def quantize(graph: Any, quantizer: Quantizer) -> None:
    """Stores each kernel small.

    A dense layer of many inputs multiplies integers. Any other kernel is widened when the model is
    loaded.
    """
    stored = {tensor.name: tensor for tensor in graph.initializer}
    widenings, in_integers = [], set()
    for name, kinds in _kernel_users(graph).items():
        if name not in stored:  # Computed, as in attention.
            continue
        kernel = numpy_helper.to_array(stored[name])
        suits_integers = kinds == {"MatMul"} and len(kernel) >= MIN_INPUTS_FOR_INTEGERS
        layout = Layout(0, tuple(range(2, kernel.ndim))) if "Conv" in kinds else Layout(-1)
        if not (small := quantizer(kernel, layout, _MAX_INT7 if suits_integers else MAX_INT8)):
            continue
        stored[name].CopyFrom(numpy_helper.from_array(small.values, f"{name}_stored"))
        if small.scales is not None:
            scales = small.scales.reshape(-1, *[1] * (kernel.ndim - 1 - small.axis))
            graph.initializer.append(numpy_helper.from_array(scales, f"{name}_scales"))
        if suits_integers and small.scales is not None:
            in_integers.add(name)
        else:
            widenings += _widening(name, small)
    nodes = [*widenings, *_with_integer_products(graph.node, in_integers)]
    graph.ClearField("node")
    graph.node.extend(nodes)
    if in_integers:
        graph.initializer.extend(numpy_helper.from_array(v, name) for name, v in _CONSTANTS.items())


def _kernel_users(graph: Any) -> dict[str, set[str]]:
    """For each tensor that is some operation's kernel, the kinds of all that use it."""
    users: dict[str, set[str]] = {
        node.input[1]: set() for node in graph.node if node.op_type in ("Conv", "MatMul", "Gemm")
    }
    for node in graph.node:
        for position, name in enumerate(node.input):
            if name in users:
                users[name].add(node.op_type if position == 1 else "other")
    return users


def _widening(kernel: str, small: Quantized) -> list[Any]:
    if small.scales is None:
        return [make_node("Cast", [f"{kernel}_stored"], [kernel], to=TensorProto.FLOAT)]
    return [
        make_node("Cast", [f"{kernel}_stored"], [f"{kernel}_wide"], to=TensorProto.FLOAT),
        make_node("Mul", [f"{kernel}_wide", f"{kernel}_scales"], [kernel]),
    ]


def _with_integer_products(nodes: Any, kernels: set[str]) -> list[Any]:
    result, rounded = [], set()
    for node in nodes:
        if node.op_type != "MatMul" or node.input[1] not in kernels:
            result.append(node)
            continue
        rows, kernel = node.input
        if rows not in rounded:  # Attention's three projections share their input.
            rounded.add(rows)
            result += _rounding(rows)
        result += _integer_product(rows, kernel, node.output[0])
    return result


def _rounding(rows: str) -> list[Any]:
    """Nodes that round each row to bytes, on the scale of its own peak."""
    return [
        make_node("Abs", [rows], [f"{rows}_sizes"]),
        make_node("ReduceMax", [f"{rows}_sizes"], [f"{rows}_largest"], axes=[-1]),
        make_node("Max", [f"{rows}_largest", _LEAST_PEAK], [f"{rows}_peak"]),
        make_node("Div", [rows, f"{rows}_peak"], [f"{rows}_unit"]),
        make_node("QuantizeLinear", [f"{rows}_unit", _INPUT_STEP, _INPUT_ZERO], [f"{rows}_bytes"]),
    ]


def _integer_product(rows: str, kernel: str, output: str) -> list[Any]:
    """Nodes that multiply rounded rows by a stored kernel, and undo the scales of both."""
    factors = [f"{rows}_bytes", f"{kernel}_stored", _INPUT_ZERO]
    return [
        make_node("MatMulInteger", factors, [f"{output}_sums"]),
        make_node("Cast", [f"{output}_sums"], [f"{output}_wide"], to=TensorProto.FLOAT),
        make_node("Mul", [_INPUT_STEP, f"{kernel}_scales"], [f"{output}_step"]),
        make_node("Mul", [f"{output}_wide", f"{output}_step"], [f"{output}_unscaled"]),
        make_node("Mul", [f"{output}_unscaled", f"{rows}_peak"], [output]),
    ]
