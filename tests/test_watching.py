"""`scan` of videos and of a camera with a model of photos."""

import sys
import types
from pathlib import Path

import numpy as np
import pytest
from making import write_video

import keras_signclf as ksc
from keras_signclf.cli.main import main
from keras_signclf.core.outcome import UNKNOWN, Outcome
from keras_signclf.detection.detectors import detector_for
from keras_signclf.detection.held_signs import held_signs
from keras_signclf.detection.looks import Look
from keras_signclf.detection.made_signs import made_signs
from keras_signclf.detection.movements import movements
from keras_signclf.kinds.picture.synthetic import synthetic_hand
from keras_signclf.kinds.video import camera
from keras_signclf.kinds.video.files import Frame


def signs(answers, rate=10):
    """Each character is a frame's answer: a class's number, or a dot for none."""
    supports = [np.zeros(3) if each == "." else 0.9 * np.eye(3)[int(each)] for each in answers]
    looks = [Look(n / rate, (n + 1) / rate, [], Outcome(s), s) for n, s in enumerate(supports)]
    return [(s.label, round(s.start, 1), round(s.end, 1)) for s in held_signs(looks, 0.5, False)]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("...111111....", [(1, 0.3, 0.9)]),
        ("1111.11211..1111", [(1, 0, 1.6)]),
        ("..1..2.0.11.....", []),
        ("000000222222", [(0, 0, 0.6), (2, 0.6, 1.2)]),
        ("11111......11111", [(1, 0, 0.5), (1, 1.1, 1.6)]),
        ("11112121211111", [(1, 0, 1.4)]),
    ],
)
def test_one_event_for_each_sign_that_is_held(answers, expected):
    assert signs(answers) == expected


def test_a_slow_camera_still_gives_events():
    assert signs(".11.", rate=2) == [(1, 0.5, 1.5)]


@pytest.mark.parametrize(
    ("is_live", "expected"),
    [
        (False, [(0, 0, 2.5), (0, 4, 4.5), (1, 5, 5.5), (1, 7, 7.5)]),
        (True, [(0, 0, 0.5), (0, 4, 4.5), (1, 5, 5.5), (1, 7, 7.5)]),
    ],
)
def test_a_sign_with_a_pause_is_one_event_and_a_repeated_one_is_two(is_live, expected):
    looks = [
        Look(start, start + 0.5, [], Outcome(np.eye(2)[label]), np.eye(2)[label])
        for start, label in ((0, 0), (2, 0), (4, 0), (5, 1), (7, 1))
    ]
    found = made_signs(looks, 0, longest=(3, 2), is_live=is_live)
    assert [(sign.label, sign.start, sign.end) for sign in found] == expected


def test_only_movement_at_the_hands_counts_and_endless_movement_is_cut():
    def stretches(corner):
        def sighted():
            hand = np.concatenate([[1, 1], np.linspace(0.6, 0.9, 21).repeat(2)])[None]
            for number in range(300):
                pixels = np.zeros((48, 48, 3), "uint8")
                pixels[corner : corner + 6, corner : corner + 6] = 200 * (number % 2)
                yield Frame(number / 10, pixels), hand

        return list(movements(sighted(), longest=2))

    assert stretches(corner=2) == []
    assert max(map(len, found := stretches(corner=32))) <= 32
    assert found[-1][-1].frame.time == 29.9


@pytest.mark.parametrize("num_moving", range(3, 40, 4))
def test_a_rest_after_a_movement_is_never_a_movement_of_its_own(num_moving):
    levels = [200 * (min(number, num_moving) % 2) for number in range(60)]
    frames = [Frame(n / 10, np.full((8, 8, 3), level, "uint8")) for n, level in enumerate(levels)]
    found = list(movements(((frame, None) for frame in frames), longest=0.5))
    assert min(map(len, found)) > 1
    assert (found[0][0].frame.time, found[-1][-1].frame.time) == (0, num_moving / 10)


@pytest.mark.parametrize(("num_leading", "label"), [(0, 1), (2, 1), (6, None)])
def test_a_short_way_to_a_sign_does_not_hide_it(num_leading, label, monkeypatch):
    def sighted():
        for number in range(12):
            hand = np.concatenate([[1, number >= num_leading], np.linspace(0, 1, 42)])
            pixels = np.full((8, 8, 3), 99 * (number % 2), "uint8")
            pixels[0] = 255
            yield Frame(number / 10, pixels), hand[None]

    def classify(clips):
        """It knows only a clip in which the hand is a right one throughout."""
        return np.array([[0.1, 0.9] if np.all(np.array(clips)[..., 1]) else [0.5, 0.5]])

    watcher = detector_for(Path(__file__).parent / "stored/format_5/motion.keras")
    monkeypatch.setattr(watcher, "_follower", types.SimpleNamespace(classify=classify))
    monkeypatch.setattr(watcher, "_classify", lambda _: [Outcome(np.full(2, 0.5), UNKNOWN)])
    (movement,) = movements(sighted(), longest=2)
    assert watcher._look_at_movement(movement).label == label


@pytest.fixture
def frames(random):
    return np.repeat([synthetic_hand(name, random) for name in ("fist", "five")], 10, axis=0)


def test_the_command_scans_a_rotated_video(picture, frames, tmp_path, capsys):
    stored = np.rot90(frames, -1, axes=(1, 2))
    video = write_video(
        tmp_path / "a.mp4", stored, codec="libx264", rotation=90, options={"crf": "1"}
    )
    arguments = ["scan", str(picture.path), str(video)]
    assert main([*arguments, "--audacity", "--clips", str(tmp_path / "found")]) == 0
    assert capsys.readouterr().out == "0.000\t1.000\tfist\n1.000\t2.000\tfive\n"
    assert ksc.evaluate(picture.model, tmp_path / "found").accuracy == 1
    assert main([*arguments, "--raven"]) == 1


def test_a_camera_gives_a_sign_while_it_is_still_held(picture, frames, monkeypatch):
    shown, released = [], []

    def read():
        shown.append(True)
        return (True, frames[len(shown) // 3][..., ::-1]) if len(shown) < 60 else (False, None)

    device = types.SimpleNamespace(
        isOpened=lambda: True, set=lambda *_: True, read=read, release=lambda: released.append(True)
    )
    opencv = types.SimpleNamespace(VideoCapture=lambda _: device, CAP_PROP_BUFFERSIZE=38)
    monkeypatch.setitem(sys.modules, "cv2", opencv)
    monkeypatch.setattr(camera, "time", types.SimpleNamespace(monotonic=lambda: len(shown) / 30))
    events = ksc.iter_scan(picture.model, "camera")
    assert (next(events).label, len(shown) < 20) == ("fist", True)
    assert next(events).label == "five"
    with pytest.raises(ksc.InputError, match="The camera sends nothing"):
        next(events)
    assert released
