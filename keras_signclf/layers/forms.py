"""A layer's fast form, for TensorFlow, and its portable form, for export."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import keras
from keras import ops

Tensor = Any
Shape = tuple[Any, ...]
Freeze = Callable[[Callable[[Tensor], Tensor], Tensor], Tensor]

register = keras.saving.register_keras_serializable("keras_signclf")
_portable = ContextVar("portable", default=False)
_freeze: ContextVar[Freeze | None] = ContextVar("freeze", default=None)


@contextmanager
def portable(freeze: Freeze | None = None) -> Iterator[None]:
    """Within the block, layers use only operations that LiteRT and ONNX Runtime have.

    A format that can skip a branch gives `freeze`, which calls a function with constant weights.
    """
    tokens: Any = _portable.set(True), _freeze.set(freeze)
    try:
        yield
    finally:
        for token in tokens:
            token.var.reset(token)


def is_portable() -> bool:
    return _portable.get()


def is_fast() -> bool:
    return keras.backend.backend() == "tensorflow" and not is_portable()


def fused(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Compiles a function with XLA, which merges its element-wise steps into one pass."""

    @functools.lru_cache(maxsize=64)
    def compiled(*signature: Any) -> Callable[..., Tensor]:
        import tensorflow as tf

        # A graph for each signature keeps shapes static, with no warning about retracing.
        graph = tf.function(function, jit_compile=True, autograph=False)
        return graph.get_concrete_function(*signature)

    @functools.wraps(function)
    def call(*arguments: Any) -> Tensor:
        if not is_fast():
            return function(*arguments)
        import tensorflow as tf

        signature = (tf.TensorSpec(a.shape, a.dtype) if tf.is_tensor(a) else a for a in arguments)
        return compiled(*signature)(*arguments)

    return call


def fourier_transform(frames: Tensor, size: int) -> Tensor:
    """The real FFT of the last axis, as (..., frequencies, 2) real and imaginary parts."""
    if not is_fast():
        return ops.stack(ops.rfft(frames, size), axis=-1)
    import tensorflow as tf

    @tf.custom_gradient
    def as_pairs(values: Tensor) -> Any:
        """A view: `ops.rfft` copies both parts."""
        return tf.bitcast(values, tf.float32), lambda upstream: tf.bitcast(upstream, tf.complex64)

    # The FFT stays outside XLA, where two at once can deadlock on a CPU.
    return as_pairs(tf.signal.rfft(frames, [size]))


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
