"""Turned and mirrored square views of a batch of pictures.

A view is (batch, 3, 2): its centre, then its rightward and its downward side as vectors.
Points are (x, y), from 0 to 1 across the picture.
"""

import numpy as np
from keras import ops

from .backend import Tensor, fused


def upright_view(center: Tensor, down: Tensor) -> Tensor:
    return ops.stack([center, quarter_turn(down), down], axis=1)


def quarter_turn(vectors: Tensor) -> Tensor:
    """Turns (batch, 2) vectors so that down becomes right."""
    return ops.matmul(vectors, np.array([[0, -1], [1, 0]], "float32"))


def unit(vectors: Tensor) -> Tensor:
    return vectors * ops.rsqrt(ops.sum(vectors * vectors, axis=-1, keepdims=True) + 1e-12)


def to_picture(points: Tensor, view: Tensor) -> Tensor:
    """Where (batch, n, 2) points of a view lie in the picture."""
    return view[:, :1] + ops.matmul(points - 0.5, view[:, 1:])


@fused
def crop(images: Tensor, view: Tensor, size: int) -> Tensor:
    """Samples each view bilinearly. Beyond the picture, its edge goes on."""
    side, channels = images.shape[2:]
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
