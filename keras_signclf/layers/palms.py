"""Reading the output of MediaPipe's palm detector.

A palm is 19 numbers: the logit of its probability, its centre, its two sides, and seven points.
"""

import keras
import numpy as np
from keras import ops

from .backend import Tensor
from .views import unit, upright_view

PALM_SIZE = 19
_WRIST, _MIDDLE_KNUCKLE = slice(5, 7), slice(9, 11)
_SAME_PALM = 0.45  # Of its size: centres that are any closer belong to one palm.
_MIN_OTHER_PALM = 0.6  # Of the size of a hanging one.


def all_palms(network: keras.Model, images: Tensor) -> Tensor:
    """A palm for each anchor of square `images`, (batch, anchors, 19)."""
    outputs, size, palms = network(images), images.shape[1], []
    for scores, boxes in zip(outputs[::2], outputs[1::2], strict=True):
        _, cells, _, per_cell = scores.shape
        anchors = np.repeat(np.mgrid[:cells, :cells].T.reshape(-1, 2), per_cell, axis=0)
        origins = np.hstack([(anchors + 0.5) / cells, np.zeros((len(anchors), 16))])
        scores = ops.reshape(ops.cast(scores, "float32"), (-1, len(anchors), 1))
        offsets = ops.reshape(ops.cast(boxes, "float32"), (-1, len(anchors), PALM_SIZE - 1))
        palms.append(ops.concatenate([scores, offsets / size + origins.astype("float32")], axis=2))
    return ops.concatenate(palms, axis=1)


def likeliest(rows: Tensor, scores: Tensor | None = None) -> Tensor:
    """Of (batch, n, width), the row with the highest `scores`, which by default lead each row."""
    scores = rows[:, :, 0] if scores is None else scores
    is_best = ops.cast(scores >= ops.max(scores, axis=1, keepdims=True), "float32")
    shares = is_best / ops.sum(is_best, axis=1, keepdims=True)
    return ops.sum(rows * ops.expand_dims(shares, 2), axis=1)


def two_likeliest(palms: Tensor, looks_past_hanging_hands: bool) -> Tensor:
    """The likeliest palm and the likeliest other one, (batch, 2, 19)."""
    best = likeliest(palms)
    first, size = ops.expand_dims(best, 1), ops.max(best[:, 3:5], axis=1, keepdims=True)
    distances = ops.sqrt(ops.sum(ops.square(palms[:, :, 1:3] - first[:, :, 1:3]), axis=2))
    is_ruled_out = distances <= _SAME_PALM * size
    if looks_past_hanging_hands:
        # Parts of either hand can outscore the palm of the one that signs.
        is_part = ops.logical_or(distances <= size, palms[:, :, 3] < _MIN_OTHER_PALM * size)
        is_part = ops.logical_and(is_part, ops.expand_dims(is_hanging(best), 1))
        is_ruled_out = ops.logical_or(is_ruled_out, is_part)
    scores = palms[:, :, 0] - 1e3 * ops.cast(is_ruled_out, "float32")
    rescored = ops.concatenate([ops.expand_dims(scores, 2), palms[:, :, 1:]], axis=2)
    return ops.concatenate([first, ops.expand_dims(likeliest(rescored), 1)], axis=1)


def is_hanging(palm: Tensor) -> Tensor:
    """Whether the wrist of each palm, (batch, 19), is above its knuckles."""
    return palm[:, _WRIST][:, 1] < palm[:, _MIDDLE_KNUCKLE][:, 1]


def palm_view(palm: Tensor) -> Tensor:
    """The view that holds the hand of each palm, (batch, 19). The proportions are MediaPipe's."""
    down = unit(palm[:, _WRIST] - palm[:, _MIDDLE_KNUCKLE]) * ops.max(
        palm[:, 3:5], axis=1, keepdims=True
    )
    return upright_view(palm[:, 1:3] - 0.5 * down, 2.6 * down)
