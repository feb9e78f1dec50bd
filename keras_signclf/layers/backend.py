"""A layer's fast form, for TensorFlow, and its portable form, for export."""

import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import keras
from keras import ops

from ..core.private import is_called_by_keras_export
from . import single_rows

Tensor = Any
Shape = tuple[Any, ...]
Take = Callable[[Tensor], Sequence[Tensor]]
"""From the numbers of some rows to a function's inputs for them."""
Skip = Callable[[Tensor, Callable[..., Tensor], Take, Tensor], Tensor]
"""A way to do what `where_needed` does."""

register = keras.saving.register_keras_serializable("keras_signclf")
_MAX_GRAPHS = 64
_portable = ContextVar("portable", default=False)
_skip: ContextVar[Skip | None] = ContextVar("skip", default=None)


@contextmanager
def portable(skip: Skip | None = None) -> Iterator[None]:
    """Within the block, layers use only operations that LiteRT and ONNX Runtime have.

    A format that can leave out needless work says how with `skip`.
    """
    was_portable, earlier_skip = _portable.set(True), _skip.set(skip)
    try:
        yield
    finally:
        _portable.reset(was_portable)
        _skip.reset(earlier_skip)


def is_portable() -> bool:
    """Whether the layer that asks is being exported, by this library or by Keras."""
    return _portable.get() or is_called_by_keras_export(inspect.currentframe())


def is_fast() -> bool:
    """Whether a layer may use what only TensorFlow itself can run."""
    return keras.backend.backend() == "tensorflow" and not is_portable()


def can_fuse(inputs: Tensor) -> bool:
    """Whether a `fused` function of these inputs is compiled."""
    return _is_in_graph() and None not in tuple(inputs.shape[1:])


def _is_in_graph() -> bool:
    if not is_fast():
        return False
    import tensorflow as tf

    return not tf.executing_eagerly()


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
        if not (can_fuse(arguments[0]) if xla else _is_in_graph()):
            return function(*arguments)
        import tensorflow as tf

        signature = (tf.TensorSpec(a.shape, a.dtype) if tf.is_tensor(a) else a for a in arguments)
        return graph_for(*signature)(*arguments)

    return call


def on_batch(network: Callable[..., Tensor], *batches: Tensor) -> Tensor:
    """`network(*batches)`. A single row is run beside a copy, where that is quicker."""
    if not is_fast() or not single_rows.is_one_row_slow():
        return network(*batches)
    import tensorflow as tf

    count = tf.shape(batches[0])[0]
    rows = tf.minimum(tf.range(tf.where(count == 1, 2, count)), count - 1)
    return network(*(tf.gather(batch, rows) for batch in batches))[:count]


def where_needed(
    needed: Tensor, function: Callable[..., Tensor], take: Take, others: Tensor
) -> Tensor:
    """Rows of `function(*take(rows))` where `needed`, else of `others`. Skips work when it can."""
    if is_fast():
        run = functools.partial(on_batch, function)
        return ops.cond(
            ops.any(needed), lambda: on_needed_rows(needed, run, take, others), lambda: others
        )
    if skip := _skip.get():
        return skip(needed, function, take, others)
    outputs = function(*take(ops.arange(ops.shape(needed)[0], dtype="int32")))
    return ops.where(ops.expand_dims(needed, 1), outputs, others)


def on_needed_rows(
    needed: Tensor, function: Callable[..., Tensor], take: Take, others: Tensor
) -> Tensor:
    """`where_needed`, by calling `function` on a batch of only those rows."""
    import tensorflow as tf

    rows = tf.where(needed)
    return tf.tensor_scatter_nd_update(others, rows, function(*take(tf.cast(rows[:, 0], "int32"))))


def rows_of(batch: Tensor) -> Take:
    """For a function of one input."""
    return lambda rows: [ops.take(batch, rows, axis=0)]


class Float32Layer(keras.layers.Layer):
    """A layer whose arithmetic would overflow or lose its meaning in half precision."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"dtype": "float32", **kwargs})
