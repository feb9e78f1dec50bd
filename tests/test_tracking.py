"""Joining windows into events, with a stand-in for the model that is always right."""

import numpy as np
import pytest
from making import tone

from keras_signclf.core.description import Description
from keras_signclf.detection.listening import Listener
from keras_signclf.detection.tracking import Tracker
from keras_signclf.kinds.sound.input import AudioInput

RATE, PITCHES = 16000, {"drone": 500, "pip": 2000, "pop": 3000}
SHAPES = {
    "drone": {"longest": 1.2, "pause": 0.1, "is_steady": True},
    "pip": {"longest": 0.3, "pause": 0.05, "is_steady": False},
    "pop": {"longest": 0.3, "pause": 0.05, "is_steady": False},
}


def events(sounds, seconds, is_live=False, duration=1.0):
    """What is found of tones, each (class, start, end), in faint noise."""
    samples = np.random.default_rng(0).normal(0, 0.003, round(seconds * RATE)).astype("f")
    for name, start, end in sounds:
        sound = tone(PITCHES[name], seconds=end - start)
        samples[round(start * RATE) :][: len(sound)] += (
            sound / np.ptp(sound) * (0.1, 1)[name != "drone"]
        )
    spec = AudioInput.lasting(RATE, duration)
    description = Description(tuple(PITCHES), spec, unknown_threshold=0.5, event_shapes=SHAPES)

    def classify(clips):
        outcomes = []
        for clip in clips:
            spectrum = abs(np.fft.rfft(clip, RATE)) / RATE
            strengths = np.array(
                [spectrum[hertz - 5 : hertz + 6].max() for hertz in PITCHES.values()]
            )
            # It hears a drone of 0.4 s, and a pip or a pop of 0.12 s.
            is_heard = strengths > (0.01, 0.03, 0.03)
            scores = (
                np.eye(3)[(strengths * is_heard).argmax()] if is_heard.any() else np.ones(3) / 3
            )
            outcomes.append(description.outcome(clip, scores))
        return outcomes

    listener = Listener(classify, description, spec, np.zeros(3, bool), 1)
    tracker = Tracker(listener, None, is_live)
    found = [
        (description.class_names[each.label], each.start / RATE, each.end / RATE, heard.window.end)
        for heard in listener.listen(np.array_split(samples, 50), "tones", is_live)
        for each in tracker.push(heard)
    ]
    return sorted(found, key=lambda event: event[1])


@pytest.mark.parametrize("is_live", [False, True])
@pytest.mark.parametrize(
    "sounds",
    [
        [("pip", 0.1, 0.3), ("pop", 5, 5.2), ("pip", 19.7, 19.95)],
        [("pip", 2 + 0.6 * n, 2.2 + 0.6 * n) for n in range(8)],
        [("drone", 3, 16)],
        [("drone", 0, 20)],
        [("drone", 2, 6), ("drone", 11, 14), ("pip", 16, 16.2)],
        [("drone", 2, 18), ("pop", 10, 10.2)],
    ],
    ids=["sparse", "dense", "long", "throughout", "long twice", "over a long one"],
)
def test_each_sound_comes_out_once_with_its_true_times(sounds, is_live):
    found = events(sounds, 20, is_live)
    assert [event[0] for event in found] == [sound[0] for sound in sounds]
    np.testing.assert_allclose([e[1:3] for e in found], [s[1:] for s in sounds], atol=0.06)


def test_live_events_are_given_within_half_a_second():
    found = events([("pip", 2, 2.2), ("drone", 5, 12), ("pop", 15.05, 15.25)], 20, is_live=True)
    assert len(found) == 3
    assert all(given / RATE - end < 0.5 for _, _, end, given in found)
