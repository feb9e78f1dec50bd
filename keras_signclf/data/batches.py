"""Datasets that are loaded and augmented a whole batch at a time."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

Load = Callable[[np.ndarray], tuple[np.ndarray, ...]]


def batches(
    load: Load,
    indices: np.ndarray,
    batch_size: int,
    *,
    shuffle_seed: int | None = None,
    drop_remainder: bool = False,
) -> tf.data.Dataset:
    """Yields `load(some indices)`. With a seed, the order is new in every epoch."""
    samples = load(indices[:1])
    types = [tf.as_dtype(sample.dtype) for sample in samples]

    def load_batch(batch: tf.Tensor) -> tuple[tf.Tensor, ...]:
        arrays = tf.numpy_function(load, [batch], types)
        return tuple(
            tf.ensure_shape(array, (batch.shape[0], *sample.shape[1:]))
            for array, sample in zip(arrays, samples, strict=True)
        )

    dataset = tf.data.Dataset.from_tensor_slices(indices)
    if shuffle_seed is not None:
        dataset = dataset.shuffle(len(indices), seed=shuffle_seed)
    dataset = dataset.batch(batch_size, drop_remainder)
    return dataset.map(tf.autograph.experimental.do_not_convert(load_batch)).prefetch(2)
