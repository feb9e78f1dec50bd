"""A layer's fast form, for TensorFlow, and its portable form, for export."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import keras
from keras import ops

from ..core.private import is_called_by_keras_export

Tensor = Any
Shape = tuple[Any, ...]
Freeze = Callable[[Callable[[Tensor], Tensor], Tensor], Tensor]

register = keras.saving.register_keras_serializable("keras_signclf")
_MAX_GRAPHS = 64
_portable = ContextVar("portable", default=False)
_freeze: ContextVar[Freeze | None] = ContextVar("freeze", default=None)


@contextmanager
def portable(freeze: Freeze | None = None) -> Iterator[None]:
    """Within the block, layers use only operations that LiteRT and ONNX Runtime have.

    A format that can skip a branch gives `freeze`, which calls a function with constant weights.
    """
    was_portable, earlier_freeze = _portable.set(True), _freeze.set(freeze)
    try:
        yield
    finally:
        _portable.reset(was_portable)
        _freeze.reset(earlier_freeze)


def is_portable() -> bool:
    """Whether the layer that asks is being exported, by this library or by Keras."""
    return _portable.get() or is_called_by_keras_export(inspect.currentframe())


def is_fast() -> bool:
    """Whether a layer may use what only TensorFlow itself can run."""
    return keras.backend.backend() == "tensorflow" and not is_portable()


def fused(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """In a graph, compiles a function with XLA, which merges element-wise steps into one pass.

    XLA compiles anew for each shape, which takes a hundred times as long as a call. So eager
    calls, and graphs in which more than the batch size varies, do without it.
    """
    return _as_shared_graph(function, xla=True)


def traced_once(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """In a graph, calls a function as a graph of its own, which all callers share.

    TensorFlow keeps for ever each graph in which a custom gradient was defined. This way that is
    one small graph, and not that of every model.
    """
    return _as_shared_graph(function, xla=False)


def _as_shared_graph(function: Callable[..., Tensor], xla: bool) -> Callable[..., Tensor]:
    @functools.lru_cache(maxsize=_MAX_GRAPHS)
    def graph_for(*signature: Any) -> Callable[..., Tensor]:
        import tensorflow as tf

        # A graph for each signature keeps shapes static, with no warning about retracing.
        graph = tf.function(function, jit_compile=xla or None, autograph=False)
        return graph.get_concrete_function(*signature)

    @functools.wraps(function)
    def call(*arguments: Any) -> Tensor:
        if not is_fast():
            return function(*arguments)
        import tensorflow as tf

        if tf.executing_eagerly() or (xla and None in tuple(arguments[0].shape[1:])):
            return function(*arguments)
        signature = (tf.TensorSpec(a.shape, a.dtype) if tf.is_tensor(a) else a for a in arguments)
        return graph_for(*signature)(*arguments)

    return call


def where_needed(
    needed: Tensor, function: Callable[[Tensor], Tensor], inputs: Tensor, others: Tensor
) -> Tensor:
    """Rows of `function(inputs)` where `needed`, else of `others`. Skips work when it can."""
    if is_fast():
        import tensorflow as tf

        rows = tf.where(needed)
        return tf.cond(
            tf.reduce_any(needed),
            lambda: tf.tensor_scatter_nd_update(others, rows, function(tf.gather_nd(inputs, rows))),
            lambda: others,
        )
    if freeze := _freeze.get():
        outputs = ops.cond(ops.any(needed), lambda: freeze(function, inputs), lambda: others)
    else:
        outputs = function(inputs)
    return ops.where(ops.expand_dims(needed, 1), outputs, others)


class Float32Layer(keras.layers.Layer):
    """A layer whose arithmetic would overflow or lose its meaning in half precision."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"dtype": "float32", **kwargs})
