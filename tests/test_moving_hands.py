"""Which hands of a video are described, on made-up rows of `HandFinder`."""

import numpy as np
import pytest

from keras_signclf.core.hand import SIGHTING_SIZE
from keras_signclf.layers.hand_motion import hand_motion
from keras_signclf.layers.moving_hands import MovingHands

NUM_FRAMES, WIDTH = 6, SIGHTING_SIZE + 130
STILL = np.zeros((NUM_FRAMES, 2))
RISING = np.linspace((0, 0), (0, -0.3), NUM_FRAMES)
NO_HAND = np.zeros((NUM_FRAMES, WIDTH), "float32")


def hand(shape, corner, path):
    """The rows of a hand that is a fifth of the frame. `shape` seeds its pose."""
    random = np.random.default_rng(shape)
    places = 0.2 * random.random((21, 2)) + corner + path[:, None]
    pose = np.tile(random.normal(size=WIDTH - SIGHTING_SIZE), (NUM_FRAMES, 1))
    certainties = np.ones((NUM_FRAMES, 2))
    return np.hstack([certainties, places.reshape(NUM_FRAMES, -1), pose]).astype("float32")


def video(first, second=NO_HAND):
    return np.stack([first, second], axis=1)[None]


def described(frames):
    return np.asarray(hand_motion(frames))


def layer_for(*signs):
    features = np.concatenate([described(sign) for sign in signs])
    centred = features - features.mean(axis=0)
    layer = MovingHands(len(signs))
    layer.build(signs[0].shape)
    layer.mean.assign(features.mean(axis=0))
    layer.scale.assign(np.ones(features.shape[1]))
    layer.class_means.assign(centred.T / np.linalg.norm(centred, axis=1))
    layer.lead.assign(layer.lead_if_two_handed)
    return layer


SIGNING, OTHER_SIGN = hand(0, (0.1, 0.4), RISING), hand(1, (0.1, 0.4), RISING)
IDLE = hand(1, (0.7, 0.7), STILL)  # It has the shape of the other sign.


@pytest.mark.parametrize("swapped", [[], [0, 1, 2, 3, 4, 5], [0, 3], [1, 2, 5]])
def test_an_idle_hand_is_left_out_in_whichever_row_it_is(swapped):
    layer, frames = layer_for(video(SIGNING), video(OTHER_SIGN)), video(SIGNING, IDLE)
    frames[0, swapped] = frames[0, swapped, ::-1]
    np.testing.assert_allclose(layer(frames), described(video(SIGNING)), atol=1e-5)


def test_it_is_also_left_out_of_frames_where_it_is_alone():
    late = SIGNING * (np.arange(NUM_FRAMES) > 1)[:, None]
    layer = layer_for(video(SIGNING), video(OTHER_SIGN))
    np.testing.assert_allclose(layer(video(IDLE, late)), described(video(late)), atol=1e-5)


def test_a_still_hand_that_belongs_to_a_sign_is_kept():
    both = video(SIGNING, IDLE)
    layer = layer_for(video(SIGNING), video(OTHER_SIGN), both)
    np.testing.assert_allclose(layer(both), described(both), atol=1e-5)
    outputs = np.asarray(layer(np.concatenate([both, video(SIGNING)])))
    assert layer.has_two_hands(outputs).tolist() == [True, False]


def test_an_untrained_layer_takes_all_that_it_sees():
    layer = layer_for(video(SIGNING), video(OTHER_SIGN))
    layer.forget()
    frames = np.concatenate([video(SIGNING, IDLE), video(SIGNING), video(NO_HAND)])
    np.testing.assert_allclose(layer(frames), described(frames), atol=1e-5)
    assert not np.asarray(layer(frames))[2].any()
