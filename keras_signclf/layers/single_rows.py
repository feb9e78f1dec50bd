"""Finding out whether TensorFlow is very slow at a convolution on a batch of one row.

With oneDNN, it passes the kernel for such a batch in a layout that has no fast code without
AVX-512. That is so by default on most laptops with Windows or a recent Intel processor.
"""

import functools
import timeit

_SLOWER_THAN_TWO = 3  # One row takes either about as long as two rows, or 20 times as long.
_PROBE_SHAPE = (16, 16, 32)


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
