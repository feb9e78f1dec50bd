"""The pretrained families at work. The data is synthetic, so these check behaviour only."""

import base64
import io

import numpy as np
import pytest
from making import write_sound, write_video
from PIL import Image
from scipy import signal

import keras_signclf as ksc
from keras_signclf.kinds.picture.synthetic import HAND_CLASSES, synthetic_hand
from keras_signclf.kinds.sound.synthetic import SOUND_CLASSES, synthetic_sound
from keras_signclf.kinds.video.synthetic import synthetic_motion

pytestmark = pytest.mark.weights
MOTIONS = ("open", "close", "rise", "fall")
WIDE = [(30, 250), (400, 40), (0, 0)]


def draw(make, classes, per_class, seed, *arguments):
    random, labels = np.random.default_rng(seed), list(classes) * per_class
    return [make(label, random, *arguments) for label in labels], labels


def answers(model, inputs):
    return [answer.label or answer.reason for answer in ksc.predict(model, inputs)]


@pytest.fixture(scope="module")
def hand_model():
    return ksc.train(draw(synthetic_hand, HAND_CLASSES, 12, 0, 96), validation=0)


@pytest.fixture(scope="module")
def sound_model():
    return ksc.train(draw(synthetic_sound, SOUND_CLASSES, 5, 0), sampling_rate=16000, duration=1)


@pytest.fixture(scope="module")
def combined_model():
    data = draw(synthetic_sound, SOUND_CLASSES, 5, 0)
    return ksc.train(data, model="audio_combined", sampling_rate=16000, duration=1)


@pytest.fixture(scope="module")
def events_model():
    data = draw(synthetic_sound, SOUND_CLASSES, 5, 0)
    return ksc.train(data, model="audio_events", sampling_rate=16000, duration=1)


def test_five_sounds_a_class_are_enough_at_any_level_and_place(sound_model):
    assert sound_model.results.reason.startswith("Chose audio_")
    clips, labels = draw(synthetic_sound, SOUND_CLASSES, 3, 1)
    for change in (lambda x: x, lambda x: x / 300, lambda x: np.pad(x, (7777, 0))):
        assert answers(sound_model, [change(clip) for clip in clips]) == labels


def test_noise_and_a_lower_rate_change_no_answer(sound_model, random):
    clips, labels = draw(synthetic_sound, SOUND_CLASSES, 3, 1)
    noisy = [clip + random.normal(0, 0.2 * clip.std(), len(clip)) for clip in clips]
    narrow = [signal.resample_poly(clip, 1, 2) for clip in clips]
    assert answers(sound_model, noisy) == labels
    assert [a.label for a in ksc.predict(sound_model, narrow, sampling_rate=8000)] == labels


def test_the_combined_model_at_any_level_and_place(combined_model):
    clips, labels = draw(synthetic_sound, SOUND_CLASSES, 3, 1)
    for change in (lambda x: x, lambda x: x / 300, lambda x: np.pad(x, (7777, 0))):
        assert answers(combined_model, [change(clip) for clip in clips]) == labels


def test_the_events_model_at_any_level_and_place(events_model):
    clips, labels = draw(synthetic_sound, SOUND_CLASSES, 3, 1)
    for change in (lambda x: x, lambda x: x / 300, lambda x: np.pad(x, (7777, 0))):
        # YAMNet follows pitch, so after four beeps one at another pitch may be unknown.
        guesses = ksc.predict(events_model, [change(clip) for clip in clips], guess=True)
        assert [guess.label for guess in guesses] == labels


def test_classes_that_differ_only_above_8_khz_are_slowed_down(tmp_path, random):
    for number in range(60):
        band = (10000, 12000) if number % 2 else (15000, 17000)
        high = signal.sosfilt(
            signal.butter(8, band, "band", fs=44100, output="sos"), random.normal(size=13000)
        )
        write_sound(
            tmp_path / f"{number % 2}/{number}.wav",
            0.1 * high + random.normal(0, 0.02, 13000),
            44100,
        )
    model = ksc.train(tmp_path)
    assert (model.input_shape[1] > 12000, model.results.validation.accuracy) == (True, 1)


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
    rows, columns = np.nonzero(photo[:1150, :, 0] > photo[:1150, :, 2] + 35.0)  # Skin.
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


def texture(grain, random):
    coarse = Image.fromarray(random.integers(256, size=(grain, grain, 3), dtype="uint8"))
    return np.asarray(coarse.resize((96, 96), Image.Resampling.NEAREST))


@pytest.fixture(scope="module")
def image_model():
    return ksc.train(draw(texture, (8, 32), 8, 0))


def test_photos_without_hands_get_the_imagenet_model(image_model):
    assert image_model.name == "image_pretrained"
    assert ksc.evaluate(image_model, draw(texture, (8, 32), 5, 1)).accuracy == 1


def test_a_search_keeps_the_backbone(sounds):
    model = ksc.tune(sounds, max_trials=3)
    assert (model.name, len(model.results.trials)) == ("audio_pretrained", 3)
    assert ksc.evaluate(model, sounds).accuracy == 1


def test_a_resumed_search_keeps_its_model_whatever_auto_would_choose(sounds, tmp_path):
    ksc.tune(sounds, model="audio_combined", max_trials=1, directory=tmp_path)
    model = ksc.tune(sounds, max_trials=2, directory=tmp_path)
    assert (model.name, len(model.results.trials)) == ("audio_combined", 2)


@pytest.mark.parametrize("suffix", [".tflite", ".onnx"])
@pytest.mark.parametrize("kind", ["sound", "combined", "events", "hand", "image"])
def test_exports(kind, suffix, request, tmp_path):
    model = request.getfixturevalue(f"{kind}_model")
    full = ksc.export(model, tmp_path / f"full{suffix}")
    small = ksc.export(model, tmp_path / f"small{suffix}", quantize="int8")
    assert full.num_bytes > 2.7 * small.num_bytes  # The spectrogram and the head stay in float.
    if kind == "hand":
        photos = draw(synthetic_hand, HAND_CLASSES, 1, 1)[0]
        wide = np.pad(
            synthetic_hand("five", np.random.default_rng(1), 200), WIDE, constant_values=150
        )
        for path in (full.path, small.path):
            assert answers(path, photos) == list(HAND_CLASSES)
            (own,), (exported,) = (ksc.predict(each, wide)[0].hands for each in (model, path))
            np.testing.assert_allclose(exported.landmarks, own.landmarks, atol=8)
            # These need the finer search for a palm, which is skipped for the others.
            assert answers(path, [wide, 0 * wide, photos[0]]) == ["five", "no hand", "fist"]


def test_thirty_seconds_at_a_rate_that_gives_more_frames_than_whisper_has(random):
    model = ksc.models.audio_pretrained(2, sampling_rate=11025, duration=30)
    assert np.isfinite(ksc.embed(model, random.normal(0, 0.1, 30 * 11025))).all()


def test_an_unfrozen_hand_network_is_fine_tuned():
    model = ksc.models.hand_pretrained(HAND_CLASSES, image_size=96)
    model.trainable = True
    photos, labels = draw(synthetic_hand, HAND_CLASSES, 5, 0, 96)
    before = ksc.embed(model, photos[0])
    ksc.train(([*photos, 0 * photos[0]], [*labels, "two"]), model=model, epochs=2, validation=0)
    assert model.results.num_examples == 15
    assert np.abs(ksc.embed(model, photos[0]) - before).max() > 1e-3
    assert ksc.evaluate(model, draw(synthetic_hand, HAND_CLASSES, 3, 1, 96)).accuracy > 0.8
