"""Turned and mirrored square views of a batch of pictures.

A view is (batch, 3, 2): its centre, then its rightward and its downward side as vectors.
Points are (x, y), from 0 to 1 across the picture.
"""

import numpy as np
from keras import ops

from ..core.hand import NUM_LANDMARKS
from .backend import Tensor, is_fast

WHOLE_PICTURE = np.array([[0.5, 0.5], [1, 0], [0, 1]], "float32")
_CLOSE_UP_MARGIN = 1.45


def upright_view(center: Tensor, down: Tensor) -> Tensor:
    return ops.stack([center, quarter_turn(down), down], axis=1)


def mirrored(views: Tensor) -> Tensor:
    """The views that show the same of the picture's mirror image."""
    return views * np.array([-1, 1], "float32") + np.array([[1, 0], [0, 0], [0, 0]], "float32")


def quarter_turn(vectors: Tensor) -> Tensor:
    """Turns (batch, 2) vectors so that down becomes right."""
    return ops.matmul(vectors, np.array([[0, -1], [1, 0]], "float32"))


def unit(vectors: Tensor) -> Tensor:
    return vectors * ops.rsqrt(ops.sum(vectors * vectors, axis=-1, keepdims=True) + 1e-12)


def to_picture(points: Tensor, view: Tensor) -> Tensor:
    """Where (batch, n, 2) points of a view lie in the picture."""
    return view[:, :1] + ops.matmul(points - 0.5, view[:, 1:])


def crop(images: Tensor, view: Tensor, size: int) -> Tensor:
    """Samples each view bilinearly. Beyond the picture, its edge goes on."""
    side, channels = images.shape[2:]
    if is_fast():
        right, down = view[:, 1] * (side / size), view[:, 2] * (side / size)
        first = view[:, 0] * side - (right + down) * (size - 1) / 2 - 0.5
        rows = ops.reshape(ops.stack([right, down, first], axis=2), (-1, 6))
        return _transformed(images, ops.pad(rows, [(0, 0), (0, 2)]), size)
    steps = ((np.arange(size) + 0.5) / size - 0.5).astype("float32")

    def coordinate(axis: int) -> tuple[Tensor, Tensor]:
        """The pixel before each sample along one axis, and how far past it the sample is."""
        center, right, down = (ops.reshape(view[:, i, axis], (-1, 1, 1)) for i in range(3))
        exact = (center + right * steps[None, :] + down * steps[:, None]) * side - 0.5
        before = ops.clip(ops.floor(exact), 0, side - 2)
        return ops.cast(before, "int32"), ops.expand_dims(ops.clip(exact - before, 0, 1), 3)

    (column, across), (row, along) = coordinate(0), coordinate(1)
    starts = ops.arange(ops.shape(images)[0], dtype="int32") * side * side
    corner = ops.reshape(starts, (-1, 1, 1)) + row * side + column
    pixels = ops.reshape(images, (-1, channels))
    a, b, c, d = (ops.take(pixels, corner + offset, axis=0) for offset in (0, 1, side, side + 1))
    top, bottom = a + (b - a) * across, c + (d - c) * across
    return top + (bottom - top) * along


def close_up(sightings: Tensor) -> Tensor:
    """The view that holds a hand with its wrist below its knuckles, mirrored for a left one."""
    points = ops.reshape(sightings[:, 2:], (-1, NUM_LANDMARKS, 2))
    down = downward(points)
    right = quarter_turn(down) * (2 * ops.cast(sightings[:, 1:2] > 0.5, "float32") - 1)
    axes = ops.stack([right, down], axis=1)
    turned = ops.matmul(points, ops.transpose(axes, (0, 2, 1)))
    low, high = ops.min(turned, axis=1, keepdims=True), ops.max(turned, axis=1, keepdims=True)
    side = _CLOSE_UP_MARGIN * ops.max(high - low, axis=2, keepdims=True)
    return ops.concatenate([ops.matmul((low + high) / 2, axes), axes * side], axis=1)


def downward(points: Tensor) -> Tensor:
    """From the knuckles to the wrist of (batch, 21, 2) landmarks, at length 1."""
    return unit(points[:, 0] - (points[:, 5] + points[:, 9] + points[:, 13]) / 3)


def _transformed(images: Tensor, transforms: Tensor, size: int) -> Tensor:
    """Keras's `affine_transform` cannot give another size than it takes."""
    import tensorflow as tf

    pictures = tf.raw_ops.ImageProjectiveTransformV3(
        images=images,
        transforms=transforms,
        output_shape=(size, size),
        fill_value=0.0,
        interpolation="BILINEAR",
        fill_mode="NEAREST",
    )
    return tf.ensure_shape(pictures, (None, size, size, images.shape[3]))
