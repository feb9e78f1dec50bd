"""The hand models at work. The data is synthetic, so these check behaviour only."""

import base64
import io
import json

import numpy as np
import pytest
from making import answers, draw, write_video
from PIL import Image

import keras_signclf as ksc
from keras_signclf.exporting.quantizing import Layout, Quantizer
from keras_signclf.kinds.picture.synthetic import HAND_CLASSES, synthetic_hand
from keras_signclf.kinds.video.synthetic import synthetic_motion

pytestmark = pytest.mark.weights
MOTIONS = ("open", "close", "rise", "fall")
WIDE = [(30, 250), (400, 40), (0, 0)]


@pytest.fixture(scope="module")
def hand_model():
    return ksc.train(draw(synthetic_hand, HAND_CLASSES, 12, 0, 96), validation=0)


def test_left_and_small_hands(hand_model):
    assert hand_model.name == "hand_pretrained"
    photos, labels = draw(synthetic_hand, HAND_CLASSES, 4, 1, 200)
    wide = [np.pad(photo, WIDE, constant_values=150) for photo in photos]
    for variant in (photos, [photo[:, ::-1] for photo in photos], wide):
        assert np.mean(np.equal(answers(hand_model, variant), labels)) > 0.8


def test_a_mirrored_photo_gets_the_same_scores_and_mirrored_hands(hand_model):
    photo = np.pad(
        synthetic_hand("two", np.random.default_rng(1), 200), [(20, 20), (100, 20), (0, 0)], "edge"
    )
    plain, mirrored = ksc.predict(hand_model, [photo, photo[:, ::-1]])
    assert mirrored.scores == pytest.approx(plain.scores, abs=0.01)
    (hand,), (other,) = plain.hands, mirrored.hands
    assert {hand.side, other.side} == {"left", "right"}
    np.testing.assert_allclose(
        np.abs(np.subtract(other.landmarks, (320, 0))), hand.landmarks, atol=1
    )


def test_hands_are_given_in_the_photos_own_pixels(hand_model):
    hand = synthetic_hand("five", np.random.default_rng(1), 500)
    photo = np.pad(hand, [(700, 300), (100, 400), (0, 0)], "edge")
    wall = np.median(hand[0], axis=0)
    rows, columns = np.nonzero(np.abs(photo[:1150] - wall).max(axis=2) > 35)
    ((found,),) = (answer.hands for answer in ksc.predict(hand_model, photo))
    assert found.box[:3] == pytest.approx((columns.min(), rows.min(), columns.max()), abs=45)
    assert np.shape(found.landmarks) == (21, 2)
    assert ksc.predict(hand_model, 0 * photo)[0].hands == []


def two_hands(left, right, random):
    """Side by side on one wall. None is no hand."""
    seed = random.integers(2**31)
    halves = [
        synthetic_hand(name or "fist", np.random.default_rng(seed), 160) for name in (left, right)
    ]
    halves = [
        half if name else 0 * half + half[0, 0]
        for half, name in zip(halves, (left, right), strict=True)
    ]
    return np.pad(np.hstack([halves[0][:, ::-1], halves[1]]), [(40, 0), (0, 0), (0, 0)], "edge")


def test_an_idle_second_hand_does_not_take_over(random):
    model = ksc.train(draw(synthetic_hand, ("two", "five"), 12, 0, 96), validation=0)
    pairs = [("two", "fist"), ("fist", "two"), ("five", "fist"), ("fist", "five")] * 2
    predictions = ksc.predict(model, [two_hands(*pair, random) for pair in pairs], guess=True)
    assert [each.label for each in predictions] == ["two", "two", "five", "five"] * 2
    assert {len(each.hands) for each in predictions} == {1}
    # A hanging hand is idle even if it has the shape of a sign.
    pairs = [("two", "five"), ("five", "two")] * 3
    hands = [[synthetic_hand(name, random, 160) for name in pair] for pair in pairs]
    photos = [np.hstack([signing, np.rot90(idle, 2)]) for signing, idle in hands]
    assert [each.label for each in ksc.predict(model, photos, guess=True)] == ["two", "five"] * 3


def test_signs_that_differ_only_in_the_second_hand():
    signs = {"five": ("five", None), "seven": ("five", "two"), "ten": ("five", "five")}

    def make(label, random):
        return two_hands(*signs[label][:: random.choice((1, -1))], random)

    model = ksc.train(draw(make, signs, 10, 0), model="hand_pretrained")
    assert model.results.validation.accuracy == 1
    assert ksc.evaluate(model, draw(make, signs, 5, 1)).accuracy > 0.9


def test_the_report_draws_the_hands(hand_model):
    photos, _ = draw(synthetic_hand, ["five"], 1, 1, 200)
    (cards,) = ksc.evaluate(hand_model, (photos, ["two"])).page().galleries.values()
    picture = np.asarray(
        Image.open(io.BytesIO(base64.b64decode(cards[0].picture.split(",")[1]))), int
    )
    assert (picture[..., 1] > picture[..., 0] + 50).sum() > 300  # No wall or skin is so green.


def test_held_signs_are_followed_through_a_video(hand_model, tmp_path):
    def held(name, seed):
        photo = synthetic_hand(name, np.random.default_rng(seed), 160)
        return [np.pad(photo, [(20, 20), (3 * n, 80 - 3 * n), (0, 0)], "edge") for n in range(15)]

    wall = [np.full((200, 240, 3), 220, "uint8")] * 10
    frames = [*wall, *held("two", 1), *held("five", 1), *wall, *held("five", 2)]
    events = ksc.scan(hand_model, write_video(tmp_path / "signs.mkv", frames))
    assert [event.label for event in events] == ["two", "five", "five"]
    times = [(event.start, event.end) for event in events]
    np.testing.assert_allclose(times, [(1, 2.5), (2.5, 4), (5, 6.5)], atol=0.25)


def motion(label, random):
    """Played backwards, "open" is "close" and "rise" is "fall"."""
    forwards = {"close": "open", "fall": "rise"}.get(label, label)
    return synthetic_motion(forwards, random)[:: 1 if forwards == label else -1]


@pytest.fixture(scope="module")
def motion_model():
    model = ksc.models.hand_motion(MOTIONS, num_frames=4, image_size=192)
    return ksc.train(draw(motion, MOTIONS, 6, 0), model=model, validation=0)


def test_a_sign_and_its_reverse_are_two_classes_at_any_pace_and_with_idle_time(motion_model):
    clips, labels = draw(motion, MOTIONS, 2, 1)
    changes = (
        lambda clip: clip,
        lambda clip: np.repeat(clip, [1, 1, 1, 5, 5, 3, 1, 2], axis=0),
        lambda clip: np.pad(clip, [(40, 15), (0, 0), (0, 0), (0, 0)], "edge"),
        lambda clip: np.insert(clip, [0, 0, 3, 8], 0, axis=0),
        lambda clip: clip[:, :, ::-1],
    )
    for change in changes:
        guesses = ksc.predict(motion_model, list(map(change, clips)), guess=True)
        assert [guess.label for guess in guesses] == labels
    assert answers(motion_model, [0 * clips[0]]) == ["no hand"]


def beside_an_idle_hand(clip, random):
    idle = np.pad(synthetic_hand("five", random, 72), [(72, 0), (12, 12), (0, 0)], "edge")
    return np.concatenate([clip, np.broadcast_to(idle[:, ::-1], clip.shape)], axis=2)


def test_an_idle_hand_does_not_hide_a_moving_sign(motion_model, random):
    clips, labels = draw(motion, MOTIONS, 2, 1)
    assert answers(motion_model, [beside_an_idle_hand(clip, random) for clip in clips]) == labels


@pytest.mark.parametrize("suffix", [".keras", ".tflite", ".onnx"])
def test_made_signs_are_found_in_a_video_and_a_resting_hand_is_not(motion_model, suffix, tmp_path):
    clips, labels = draw(motion, MOTIONS, 1, 0)
    wall = np.full((12, *clips[0].shape[1:]), 220, "uint8")
    resting = np.repeat(clips[0][:1], 20, axis=0)
    frames = np.concatenate([part for clip in [*clips, resting] for part in (wall, clip)])
    path = tmp_path / f"model{suffix}"
    motion_model.save(path) if suffix == ".keras" else ksc.export(motion_model, path)
    events = ksc.scan(path, write_video(tmp_path / "signs.mkv", frames))
    assert [event.label for event in events] == labels
    np.testing.assert_allclose([event.start for event in events], [1.2, 3.2, 5.2, 7.2], atol=0.25)
    assert answers(path, [beside_an_idle_hand(clips[0], np.random.default_rng(0))]) == labels[:1]


def test_videos_are_tuned(tmp_path):
    for number, (clip, label) in enumerate(zip(*draw(motion, MOTIONS[:2], 4, 0), strict=True)):
        write_video(tmp_path / label / f"{number}.mkv", clip)
    model = ksc.tune(tmp_path, max_trials=2, image_size=128)
    assert (model.name, len(model.results.trials)) == ("hand_motion", 2)


def test_common_and_rare_signs_are_both_learned():
    parts = [
        draw(synthetic_hand, [name], n, 2, 96)
        for name, n in zip(HAND_CLASSES, (60, 60, 5), strict=True)
    ]
    model = ksc.train([row for part in parts for row in zip(*part, strict=True)], validation=0)
    assert model.name == "hand_pretrained"
    assert ksc.evaluate(model, draw(synthetic_hand, HAND_CLASSES, 6, 1, 96)).accuracy > 0.9


def test_no_hand_gets_no_guess(hand_model, random):
    pictures = [np.full((64, 64, 3), 200), random.integers(256, size=(90, 64, 3))]
    assert answers(hand_model, pictures) == ["no hand"] * 2


def test_signs_that_differ_only_in_direction():
    def point(turns, random):
        return np.rot90(synthetic_hand("two", random, 96), turns)

    model = ksc.train(draw(point, range(4), 8, 0), model="hand_pretrained", validation=0)
    assert ksc.evaluate(model, draw(point, range(4), 5, 1)).accuracy >= 0.9


def test_a_class_with_no_hand_is_an_answer():
    def make(label, random):
        blank = random.integers(180, 220, (64, 64, 3))
        return blank if label == "nothing" else synthetic_hand(label, random)

    classes = ("two", "five", "nothing")
    model = ksc.train(draw(make, classes, 6, 0), validation=0)
    assert model.name == "hand_pretrained"
    assert answers(model, draw(make, classes, 1, 1)[0]) == list(classes)


def test_an_unfrozen_hand_network_is_fine_tuned():
    model = ksc.models.hand_pretrained(HAND_CLASSES, image_size=96)
    model.trainable = True
    photos, labels = draw(synthetic_hand, HAND_CLASSES, 5, 0, 96)
    before = ksc.embed(model, photos[0])
    ksc.train(([*photos, 0 * photos[0]], [*labels, "two"]), model=model, epochs=2, validation=0)
    assert model.results.num_examples == 15
    assert np.abs(ksc.embed(model, photos[0]) - before).max() > 1e-3
    assert ksc.evaluate(model, draw(synthetic_hand, HAND_CLASSES, 3, 1, 96)).accuracy > 0.8


@pytest.mark.parametrize(("suffix", "quantize"), [(".tflite", "int8"), (".onnx", None)])
def test_an_export_gives_the_same_answers_and_hands(hand_model, suffix, quantize, tmp_path):
    exported = ksc.load(ksc.export(hand_model, tmp_path / f"m{suffix}", quantize=quantize).path)
    photos = draw(synthetic_hand, HAND_CLASSES, 1, 1)[0]
    wide = np.pad(synthetic_hand("five", np.random.default_rng(1), 200), WIDE, constant_values=150)
    assert answers(exported, photos) == list(HAND_CLASSES)
    # These need the finer search for a palm, which is skipped for the others.
    assert answers(exported, [wide, 0 * wide, photos[0]]) == ["five", "no hand", "fist"]
    (own,), (theirs,) = (ksc.predict(each, wide)[0].hands for each in (hand_model, exported))
    np.testing.assert_allclose(theirs.landmarks, own.landmarks, atol=8)
    assert exported(np.zeros((2, 320, 320, 3))).shape == (2, 3)


def test_int8_spares_the_kernels_that_give_landmarks(hand_model):
    quantize = Quantizer("int8", hand_model)
    assert quantize(np.ones((63, 1152), "float32"), Layout(0)) is None
    assert quantize(np.ones((192, 1, 1, 1152), "float32"), Layout(0, (1, 2))) is not None


def test_a_search_of_format_2_resumes_on_the_photos_that_it_found_a_hand_in(tmp_path):
    photos, labels = draw(synthetic_hand, HAND_CLASSES[1:], 5, 0, 96)
    data = [0 * photos[0], *photos], ["two", *labels]
    options = {"model": "hand_pretrained", "directory": tmp_path, "image_size": 128}
    options["validation"] = draw(synthetic_hand, HAND_CLASSES[1:], 2, 1, 96)
    ksc.tune((photos, labels), max_trials=1, **options)
    # Format 2 recorded the same for these photos with the blank one.
    record = tmp_path / "signclf_search/search.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 2}))
    assert len(ksc.tune(data, max_trials=2, **options).results.trials) == 2
