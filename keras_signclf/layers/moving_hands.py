"""Leaving out a hand that takes no part in the sign in a video."""

import numpy as np
from keras import ops

from ..core.hand import NUM_HANDS, SIGHTING_SIZE
from .backend import Shape, Tensor, register
from .hand_chooser import HandChooser
from .hand_motion import NUM_TERMS, PATH_SIZE, hand_motion, motion_size
from .hand_pose import closeness, places, presence, sizes
from .palms import likeliest

_SAME_PLACE, _FAR = 0.6, 1.0  # In hands' lengths.
_COST_OF_MOVING = 0.5  # For each such length that the hand which is left out strays.
_TOUCHING, _LEAD_IF_TOUCHING = 2 / 3, 0.3  # That closeness is a quarter of a hand's length.


@register
class MovingHands(HandChooser):
    """From the output of `HandFinder` for frames to the `hand_motion` of the hands that sign.

    The two rows of a frame are in no fixed order, so an idle hand is known by its place. A hand is
    less likely to be left out the more it moves, and if it touches the other.
    """

    lead_if_two_handed = 0.2
    lead_if_one_handed = 0.1  # So that an unknown sign of two hands stays unknown.

    def call(self, frames: Tensor) -> Tensor:
        num_frames = frames.shape[1]
        sightings = frames[:, :, :, :SIGHTING_SIZE]
        each_frame = ops.reshape(sightings, (-1, NUM_HANDS, SIGHTING_SIZE))
        has_both = ops.reshape(ops.min(presence(each_frame), axis=1), (-1, num_frames))
        num_with_both = ops.sum(has_both, axis=1)
        nearest = ops.max(ops.reshape(ops.max(closeness(each_frame), 1), (-1, num_frames)), axis=1)

        readings = [frames]
        leads = [self.lead + _LEAD_IF_TOUCHING * ops.cast(nearest > _TOUCHING, "float32")]
        for idle in ops.split(_surest_pair(sightings), NUM_HANDS, axis=1):
            gaps = _gaps(sightings, idle)
            smaller = ops.min(gaps, axis=2, keepdims=True)
            is_kept = ops.logical_or(gaps > smaller, gaps > _SAME_PLACE)
            readings.append(frames * ops.expand_dims(ops.cast(is_kept, "float32"), 3))
            strayed = ops.sum(smaller[:, :, 0] * has_both, axis=1) / ops.maximum(num_with_both, 1)
            leads.append(ops.where(num_with_both > 0, -_COST_OF_MOVING * strayed, -1e3))
        features = hand_motion(ops.reshape(ops.concatenate(readings, 1), (-1, *frames.shape[1:])))
        scores = self._likeness(features) + ops.reshape(ops.stack(leads, axis=1), (-1,))
        return self._best(features, scores)

    def num_features(self, width: int) -> int:
        return motion_size(width)

    def has_two_hands(self, outputs: np.ndarray) -> np.ndarray:
        # A pose ends in the hands' closeness, and the first term is the mean.
        return outputs[:, outputs.shape[1] // NUM_TERMS - PATH_SIZE - 1] > 0

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], motion_size(input_shape[3]))


def _surest_pair(sightings: Tensor) -> Tensor:
    """From (batch, frames, 2, 44), the frame that shows two hands best, or the first such one."""
    num_frames = sightings.shape[1]
    scores = ops.min(sightings[:, :, :, 0], axis=2) - np.linspace(0, 0.01, num_frames, dtype="f")
    pair = likeliest(ops.reshape(sightings, (-1, num_frames, NUM_HANDS * SIGHTING_SIZE)), scores)
    return ops.reshape(pair, (-1, NUM_HANDS, SIGHTING_SIZE))


def _gaps(sightings: Tensor, hand: Tensor) -> Tensor:
    """How far each sighting's landmarks are from those of a (batch, 1, 44) `hand`, up to `_FAR`."""
    num_frames = sightings.shape[1]
    hands = ops.reshape(sightings, (-1, num_frames * NUM_HANDS, SIGHTING_SIZE))
    lengths = ops.sqrt(ops.sum(ops.square(places(hands) - places(hand)), axis=3) + 1e-12)
    gaps = ops.mean(lengths, axis=2, keepdims=True) / (sizes(hand) + 1e-6)
    gaps = ops.minimum(gaps + _FAR * (1 - presence(hands)), _FAR)
    return ops.reshape(gaps, (-1, num_frames, NUM_HANDS))
