"""The pretrained families at work. The data is synthetic, so these check behaviour only."""

import numpy as np
import pytest
from making import write_sound
from PIL import Image
from scipy import signal

import keras_signclf as ksc
from keras_signclf.kinds.picture.synthetic import HAND_CLASSES, synthetic_hand
from keras_signclf.kinds.sound.synthetic import SOUND_CLASSES, synthetic_sound

pytestmark = pytest.mark.weights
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
            # These need the search for a palm, which LiteRT skips for the others.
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
