"""The answer "none of these"."""

import json

import keras
import numpy as np
import pytest
from making import signclf, tone, write_sound
from sklearn.kernel_ridge import KernelRidge

import keras_signclf as ksc
from keras_signclf.models.parts import Parts
from keras_signclf.training.radial_basis import NO_CLASS, RadialBasis


def patches(columns, count, seed):
    """Toy pictures, each with one bright column of red. The column is the class."""
    random, labels = np.random.default_rng(seed), np.resize(columns, count)
    pixels = random.integers(1, 60, size=(count, 8, 8, 3))
    pixels[np.arange(count), :, labels, 0] += 120
    return pixels, labels


@pytest.fixture
def model(toys):
    return ksc.train(patches([0, 1, 2, 3], 96, 0), model="toy_linear", validation=0)


@pytest.fixture
def strangers(random, tmp_path):
    for number in range(6):
        write_sound(tmp_path / f"{number}.wav", random.normal(0, 0.1, 8000))
    return tmp_path


def test_with_a_centre_for_each_vector_it_is_kernel_ridge_regression(random):
    vectors = random.normal(size=(40, 6))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype("f")
    labels, is_used = np.resize([0, 1, NO_CLASS], 40), np.arange(40) < 30
    scores = RadialBasis(vectors, labels, 2, 1000).fit(is_used).scores
    truth = KernelRidge(0.05, kernel="rbf", gamma=0.5).fit(
        vectors[:30], labels[:30, None] == [0, 1]
    )
    np.testing.assert_allclose(scores, truth.predict(vectors), atol=0.03)


def test_a_class_that_was_never_shown_is_unknown(model):
    known, labels = patches([0, 1, 2, 3], 40, 1)
    assert [answer.label for answer in ksc.predict(model, known)] == list(map(str, labels))
    others = patches([5, 6, 7], 30, 2)[0]
    guesses = ksc.predict(model, others, guess=True)
    for answer, guess in zip(ksc.predict(model, others), guesses, strict=True):
        assert (answer.label, answer.confidence, answer.reason) == (None, None, "unknown")
        assert sum(answer.scores.values()) == pytest.approx(1, abs=1e-5)
        assert (guess.label, guess.reason) == (max(answer.scores, key=answer.scores.get), None)


def test_keras_sees_the_same_classes_and_goes_on_fitting(model):
    pixels, labels = patches([0, 1, 2, 3], 40, 1)
    others = patches([6], 8, 2)[0]
    likeliest = model.predict(others, verbose=0).argmax(axis=1)
    assert model.evaluate(pixels, labels, verbose=0)[1] == 1
    with_training = keras.ops.convert_to_numpy(model(others.astype("f"), training=True))
    assert with_training.argmax(axis=1).tolist() == likeliest.tolist()
    model.fit(pixels, labels, verbose=0)
    assert ksc.predict(model, others)[0].reason == "unknown"


def test_fitting_that_changes_the_features_ends_the_unknowns(sound, strangers):
    model = ksc.load(sound.path)
    assert {answer.reason for answer in ksc.predict(model, strangers)} == {"unknown"}
    model.fit(
        ksc.data.audio_dataset(sound.new, sampling_rate=16000, duration=0.5),
        verbose=0,
        shuffle=False,
    )
    assert {answer.reason for answer in ksc.predict(model, strangers)} == {None}


def test_background_examples_turn_away_what_resembles_a_class(toys):
    def lookalikes(count, seed):
        pixels = patches([0], count, seed)[0]
        pixels[:, :2, 6, 0] += 120
        return pixels

    pixels, labels = patches([0, 1, 2, 3], 96, 0)
    known = patches([0, 1, 2, 3], 40, 1)
    rejected = []
    for extra in (0, 24):
        data = np.concatenate([pixels, lookalikes(extra, 3)]), [*labels, *["background"] * extra]
        model = ksc.train(data, model="toy_linear", validation=0)
        scores = ksc.evaluate(model, known, unknown=lookalikes(20, 4))
        assert scores.accepted_accuracy >= 0.95
        rejected.append(scores.unknown_rejected)
    assert rejected[0] < 0.5 < 0.9 < rejected[1]


def test_accuracy_ignores_the_threshold_and_accepted_accuracy_does_not(model):
    Parts(model).describe(unknown_threshold=-1.0)
    scores = ksc.evaluate(model, patches([0, 1, 2, 3], 40, 1), unknown=patches([6], 8, 2)[0])
    assert (scores.accuracy, scores.accepted_accuracy, scores.unknown_rejected) == (1, 0, 1)
    assert "With 40 turned away as unknown" in str(scores)


@pytest.mark.parametrize("suffix", [".keras", ".tflite", ".onnx"])
def test_files_carry_the_threshold(sound, exports, strangers, suffix):
    model = ksc.load(exports.get(suffix, sound.path))
    scores = ksc.evaluate(model, sound.new, unknown=strangers)
    assert scores.accepted_accuracy >= 0.85
    assert scores.unknown_rejected == 1


def test_the_command(sound, exports, strangers, tmp_path):
    model, report = exports[".tflite"], tmp_path / "report.html"
    assert signclf("predict", model, strangers).stdout.count("no answer (unknown)") == 6
    assert "unknown" not in signclf("predict", model, strangers, "--guess", "--csv").stdout.replace(
        str(strangers), ""
    )
    options = ("--unknown", strangers, "--json", "--report", report)
    assert (
        json.loads(signclf("evaluate", model, sound.new, *options).stdout)["unknown_rejected"] == 1
    )
    assert "Right answers kept against unknowns turned away" in report.read_text("utf-8")


def test_a_file_that_lacks_a_needed_band_is_named(random, tmp_path, capsys):
    pitches = {"low": 500, "high": 6000}
    labels = [name for name in pitches for _ in range(12)]
    clips = [
        tone(pitches[name] * random.uniform(0.9, 1.1), seconds=0.3) + random.normal(0, 0.02, 4800)
        for name in labels
    ]
    model = ksc.train((clips, labels), model="audio_resnet", sampling_rate=16000, epochs=60)
    assert Parts(model).description.needed_frequencies == {"high": 4000}
    narrow = write_sound(tmp_path / "phone.wav", np.tile(clips[0][::2], 9), 8000)
    for verb in (ksc.predict, ksc.scan):
        capsys.readouterr()
        verb(model, clips[0])
        assert "holds nothing above" not in capsys.readouterr().err
        verb(model, narrow)
        assert "phone.wav holds nothing above 4000 Hz" in capsys.readouterr().err
