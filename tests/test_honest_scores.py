"""No score that flatters."""

import json
import shutil

import numpy as np
import pytest
import soundfile
from making import write_container, write_picture, write_sound

import keras_signclf as ksc
from keras_signclf.kinds.picture.synthetic import HAND_CLASSES, synthetic_hand
from keras_signclf.kinds.sound.input import AudioInput
from keras_signclf.kinds.sound.synthetic import SOUND_CLASSES, synthetic_sound
from keras_signclf.sources.decoding import decode
from keras_signclf.sources.finding import find_examples

PICTURES = {"model": "sign_cnn", "epochs": 1, "image_size": 32}
SOUNDS = {"model": "audio_resnet", "epochs": 1}


@pytest.fixture
def bursts(tmp_path, random):
    for name in HAND_CLASSES:
        pixels = synthetic_hand(name, random, 128)
        for number in range(10):
            noisy = (pixels + random.normal(0, 3, pixels.shape)).clip(0, 255)
            write_picture(tmp_path / f"bursts/{name}/{number}.jpg", noisy)
    return tmp_path / "bursts"


@pytest.fixture
def volumes(tmp_path, random):
    for name in SOUND_CLASSES:
        clip = synthetic_sound(name, random)
        for number in range(10):
            write_sound(tmp_path / f"volumes/{name}/{number}.wav", clip * (number + 1) / 10)
    return tmp_path / "volumes"


@pytest.mark.parametrize(("data", "options"), [("bursts", PICTURES), ("volumes", SOUNDS)])
def test_classes_of_copies_are_trained_on_and_get_no_score(data, options, request):
    folder = request.getfixturevalue(data)
    results = ksc.train(folder, **options).results
    assert (results.validation, results.num_examples) == (None, 30)
    assert str(results).startswith("There is no validation score: all files of")
    for verb in (ksc.cross_validate, ksc.tune):
        with pytest.raises(ksc.InputError, match="copies of each other"):
            verb(folder, **options)


def test_one_class_of_copies_is_left_out_of_the_score(bursts, hands):
    for name in ("fist", "two"):
        shutil.rmtree(bursts / name)
        shutil.copytree(hands / name, bursts / name)
    results = ksc.train(bursts, **PICTURES).results
    assert results.validation.recall["five"] is None
    assert "Validation leaves out 1 class: all files of five are copies" in str(results)


def test_a_validation_folder_of_copies_gives_no_score(hands):
    results = ksc.train(hands, validation=hands, **PICTURES).results
    assert results.validation is None
    assert "no validation score" in str(results)


@pytest.mark.parametrize("suffix", [".keras", ".tflite"])
def test_evaluate_recognises_training_files_and_their_copies(sound, exports, suffix, tmp_path):
    model = sound.path.with_suffix(suffix)
    held_out = {example.source for example in sound.model.results.validation.examples}
    trained = sorted(set(sound.training.glob("*/*")) - held_out)
    scores = ksc.evaluate(model, [(path, path.parent.name) for path in trained])
    assert (scores.num_seen, scores.unseen) == (len(trained), None)
    assert str(scores).startswith(f"The model was trained on all {len(trained)} sounds")

    shutil.copytree(sound.new, tmp_path / "test")
    for path in trained[::10]:
        samples = np.pad(soundfile.read(path)[0] / 2, (300, 0))
        write_sound(tmp_path / f"test/{path.parent.name}/{path.stem}.flac", samples)
    scores, clean = ksc.evaluate(model, tmp_path / "test"), ksc.evaluate(model, sound.new)
    found = json.loads(json.dumps(scores.to_dict()))
    assert (found["num_seen"], found["unseen_accuracy"]) == (6, clean.accuracy)
    assert "on 18 new sounds" in str(scores).splitlines()[0]
    assert "trained on the other 6" in str(scores).splitlines()[1]


def test_plain_fit_on_a_builders_dataset_is_recognised_too(hands):
    train_ds, _ = ksc.data.image_dataset(hands, validation=0.25)
    model = ksc.models.sign_cnn(train_ds.class_names)
    model.fit(train_ds, verbose=0)
    assert ksc.evaluate(model, train_ds).num_seen == 54


def test_a_model_that_always_names_the_commonest_class_is_called_a_guess(random):
    model = ksc.models.sign_cnn(["common", "rare"], image_size=8)
    model.get_layer("logits").bias.assign([1e3, 0])
    data = random.integers(256, size=(100, 8, 8, 3)), ["common"] * 79 + ["rare"] * 21
    scores = ksc.evaluate(model, data)
    assert scores.accuracy == 0.79
    assert str(scores).startswith("On these files the model is no better than guessing")
    assert 'always answering "common" would get 79.0%' in str(scores)


def test_a_good_model_is_not_called_a_guess(sound):
    rows = [(path, "beep") for path in sound.new.glob("beep/*")] * 20
    rows += [(path, "knock") for path in sound.new.glob("knock/*")]
    assert not ksc.evaluate(sound.model, rows).is_guessing


def test_train_names_a_file_under_two_labels(hands, tmp_path):
    data = shutil.copytree(hands, tmp_path / "data")
    shutil.copy(data / "two/synthetic_3.png", data / "fist/again.png")
    (caveat,) = ksc.train(data, **PICTURES).results.caveats
    assert all(part in caveat for part in ("1 file under two labels", "again.png", "synthetic_3"))


@pytest.mark.parametrize(("rate", "bit_rate"), [(44100, 32000), (22050, 24000)])
def test_low_bitrate_copies_stay_with_their_originals(tmp_path, rate, bit_rate, random):
    def vowel():
        """Each has the same pitch and timbre, and its own waver, like takes of one word."""
        waver = np.cumsum(random.normal(0, 0.3, rate // 2)) * np.sqrt(16000 / rate)
        phase = 2 * np.pi * np.cumsum(140 + waver) / rate
        return sum(np.sin(n * phase) / n for n in range(1, 12)) * np.hanning(rate // 2) / 3

    clips = [vowel() for _ in range(12)]
    files = [write_sound(tmp_path / f"{n}.wav", clip, rate) for n, clip in enumerate(clips)]
    for n, clip in enumerate(clips):
        files.append(write_container(tmp_path / f"{n}.mp3", clip, rate, "mp3", bit_rate))
    units = decode(find_examples([(path, "a") for path in files]), AudioInput(16000, 8000)).units
    assert units.tolist() == [*range(12)] * 2


def test_a_sound_played_backwards_and_another_hum_of_its_pitch_are_no_copies(random):
    knock, time = synthetic_sound("knock", random), np.arange(16000) / 16000
    hums = [
        np.sin(2 * np.pi * 100.3 * time + n) / 2 + random.normal(0, 0.02, 16000) for n in (0, 1)
    ]
    data = [knock, knock[::-1], *hums], list("abcd")
    assert ksc.inspect(data, sampling_rate=16000).duplicates == []
