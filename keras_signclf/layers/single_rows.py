"""Keeping a batch of one row away from a convolution, where TensorFlow is very slow at that.

With oneDNN, it passes the kernel for such a batch in a layout that has no fast code without
AVX-512. That is so by default on most laptops with Windows or a recent Intel processor.
"""

import functools
import timeit
from collections.abc import Callable
from typing import Any

_SLOWER_THAN_TWO = 3  # One row takes either about as long as two rows, or 20 times as long.
_PROBE_SHAPE = (16, 16, 32)


def with_two_rows_or_more(function: Callable[..., Any], *batches: Any) -> Any:
    """`function(*batches)` in TensorFlow. A single row is run beside a copy, if that is quicker."""
    import tensorflow as tf

    if not is_one_row_slow():
        return function(*batches)
    count = tf.shape(batches[0])[0]
    rows = tf.minimum(tf.range(tf.where(count == 1, 2, count)), count - 1)
    return function(*(tf.gather(batch, rows) for batch in batches))[:count]


@functools.cache
def is_one_row_slow() -> bool:
    """Times a small convolution, since TensorFlow does not say which code it will run."""
    import tensorflow as tf

    def seconds(num_rows: int) -> float:
        channels = _PROBE_SHAPE[-1]
        images, kernel = tf.ones((num_rows, *_PROBE_SHAPE)), tf.ones((1, 1, channels, channels))
        return min(timeit.repeat(lambda: tf.nn.conv2d(images, kernel, 1, "VALID"), number=1))

    with tf.init_scope():
        return seconds(1) > _SLOWER_THAN_TWO * seconds(2)
