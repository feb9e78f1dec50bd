"""The pretrained families at work. The data is synthetic, so these check behaviour only."""

import numpy as np
import pytest
from making import answers, draw, write_sound
from PIL import Image
from scipy import signal

import keras_signclf as ksc
from keras_signclf.kinds.sound.synthetic import SOUND_CLASSES, synthetic_sound

pytestmark = pytest.mark.weights


def trained_on_five_a_class(model):
    # This seed's beeps span their pitches. After only low ones, a high one is fairly a chirp.
    data = draw(synthetic_sound, SOUND_CLASSES, 5, seed=6)
    return ksc.train(data, model=model, validation=0, sampling_rate=16000, duration=1)


@pytest.fixture(scope="module")
def sound_model():
    return trained_on_five_a_class("auto")


@pytest.fixture(scope="module")
def combined_model():
    return trained_on_five_a_class("audio_combined")


@pytest.fixture(scope="module")
def events_model():
    return trained_on_five_a_class("audio_events")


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
        # YAMNet follows pitch, so after five beeps one at another pitch may be unknown.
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
@pytest.mark.parametrize("kind", ["sound", "combined", "events", "image"])
def test_exports(kind, suffix, request, tmp_path):
    model = request.getfixturevalue(f"{kind}_model")
    full = ksc.export(model, tmp_path / f"full{suffix}")
    small = ksc.export(model, tmp_path / f"small{suffix}", quantize="int8")
    assert full.num_bytes > 2.7 * small.num_bytes  # The spectrogram and the head stay in float.


def test_thirty_seconds_at_a_rate_that_gives_more_frames_than_whisper_has(random):
    model = ksc.models.audio_pretrained(2, sampling_rate=11025, duration=30)
    assert np.isfinite(ksc.embed(model, random.normal(0, 0.1, 30 * 11025))).all()
