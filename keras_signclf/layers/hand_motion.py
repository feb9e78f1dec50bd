"""Describing how hands change and move in the course of a sign."""

import numpy as np
from keras import ops

from .backend import Float32Layer, Shape, Tensor, register
from .hand_pose import hand_pose, mean_of_hands, places, pose_size, presence, sides, sizes

NUM_TERMS, PATH_SIZE = 3, 6


@register
class HandMotion(Float32Layer):
    """The `hand_motion` of all hands in view, in models of formats 4 and 5."""

    def call(self, frames: Tensor) -> Tensor:
        return hand_motion(frames)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], motion_size(input_shape[3]))


def motion_size(width: int) -> int:
    """The number of features that `hand_motion` makes from rows of this width."""
    return NUM_TERMS * (pose_size(width) + PATH_SIZE)


def hand_motion(frames: Tensor) -> Tensor:
    """From the output of `HandFinder` for frames, (batch, frames, 2, width), to features.

    Each frame's pose and place become the first terms of a cosine series in time: the mean, the
    change from start to end, and the change there and back. Frames with no hand take no time, and
    a clip with none gives zeros.
    """

    def by_frame(values: Tensor) -> Tensor:
        return ops.reshape(values, (-1, frames.shape[1], values.shape[1]))

    hands = ops.reshape(frames, (-1, *frames.shape[2:]))
    has_hand = by_frame(ops.max(presence(hands), axis=1))
    weights = has_hand / ops.maximum(ops.sum(has_hand, axis=1, keepdims=True), 1)

    def mean(values: Tensor) -> Tensor:
        return ops.sum(values * weights, axis=1, keepdims=True)

    centres, size, side = (
        by_frame(mean_of_hands(values, hands))
        for values in (ops.mean(places(hands), axis=2), sizes(hands), sides(hands[:, :, 1:2]))
    )
    # In hands' lengths from the middle of the path, so that the framing does not matter.
    offsets = (centres - mean(centres)) / (mean(size) + 1e-6)
    outward, nearness = offsets[:, :, :1] * mean(side), size / (mean(size) + 1e-6)
    path = [offsets, ops.abs(offsets), outward, nearness]
    values = ops.concatenate([by_frame(hand_pose(hands)), *path], axis=2)
    times = ops.cumsum(weights, axis=1) - weights / 2
    terms = weights * ops.cos(times * (np.pi * np.arange(NUM_TERMS)).astype("float32"))
    series = ops.matmul(ops.transpose(terms, (0, 2, 1)), values)
    return ops.reshape(series, (-1, NUM_TERMS * values.shape[2]))
