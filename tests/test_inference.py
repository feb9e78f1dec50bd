import gc
import json
import shutil

import keras
import numpy as np
import pytest
import soundfile
from making import write_sound
from scipy import signal
from sklearn import metrics

import keras_signclf as ksc
from keras_signclf.core.outcome import Outcome
from keras_signclf.kinds.picture.input import NO_HAND, ImageInput
from keras_signclf.reports.evaluation import Evaluation
from keras_signclf.sources.finding import find_examples


def evaluation(labels, probabilities):
    examples = find_examples([(f"{n}.png", label) for n, label in enumerate(labels)])
    names = [str(n) for n in range(len(probabilities[0]))]
    outcomes = [Outcome(np.array(row), None if any(row) else NO_HAND) for row in probabilities]
    return Evaluation(names, examples, outcomes, ImageInput(8, 8), [False] * len(labels))


def test_scores_match_scikit_learn(random):
    labels, scores = random.choice(3, 200, p=[0.6, 0.3, 0.1]), random.dirichlet([1, 1, 1], 200)
    result, answers = evaluation(labels, scores), scores.argmax(axis=1)
    np.testing.assert_array_equal(result.confusion, metrics.confusion_matrix(labels, answers))
    precision, recall, *_ = metrics.precision_recall_fscore_support(labels, answers, average=None)
    assert list(result.precision.values()) == pytest.approx(precision)
    assert list(result.recall.values()) == pytest.approx(recall)
    assert result.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(labels, answers)
    )
    # Wilson's bounds are the shares from which the accuracy lies 1.96 deviations away.
    scores = [(result.accuracy - p) / np.sqrt(p * (1 - p) / 200) for p in result.interval]
    assert scores == pytest.approx([1.96, -1.96], abs=1e-3)
    assert "balanced accuracy" in str(result)
    assert json.loads(json.dumps(result.to_dict()))["num_examples"] == 200


def test_calibration_error_mistakes_and_no_answer():
    rows = [[0.95, 0.05], [0.65, 0.35], [0.95, 0.05], [0, 0]]
    result = evaluation([0, 1, 1, 0], rows)
    assert result.calibration_error == pytest.approx((0.9 + 0.65) / 3)
    assert [example.name for example, *_ in result.mistakes] == ["2.png", "1.png", "3.png"]
    assert result.confusion.tolist() == [[1, 0, 1], [2, 0, 0]]
    assert result.accuracy == np.trace(result.confusion) / result.confusion.sum() == 0.25


def test_labels_come_from_the_model_when_a_class_is_missing(sound, tmp_path):
    shutil.copytree(sound.new / "knock", tmp_path / "knock")
    result = ksc.evaluate(sound.model, tmp_path)
    assert result.confusion[2].sum() == 6
    assert result.accuracy > 0.8
    shutil.copytree(sound.new / "beep", tmp_path / "cat")
    with pytest.raises(ksc.InputError, match=r'"cat".*knows only: beep, chirp, knock'):
        ksc.evaluate(sound.model, tmp_path)


def test_files_folders_and_arrays_agree_with_keras(sound):
    files = sorted(sound.new.glob("*/*"))
    clips = np.stack([soundfile.read(file, dtype="float32")[0] for file in files])
    clips -= clips.mean(axis=1, keepdims=True)
    expected = sound.model.predict(clips, verbose=0)
    for inputs in (files, sound.new, clips, list(clips), clips[0], str(files[0])):
        scores = [list(answer.scores.values()) for answer in ksc.predict(sound.model, inputs)]
        np.testing.assert_allclose(scores, expected[: len(scores)], atol=1e-4)


def test_level_rate_and_place_do_not_change_the_answer(sound, tmp_path):
    for name in ("beep", "chirp", "knock"):
        clip = soundfile.read(sound.new / name / "synthetic_0.wav")[0]
        files = [
            write_sound(tmp_path / "quiet.wav", clip / 200, subtype="PCM_24"),
            write_sound(tmp_path / "fast.wav", signal.resample_poly(clip, 3, 1), 48000),
            write_sound(tmp_path / "late.wav", np.pad(clip, (70000, 300))),
        ]
        assert [answer.label for answer in ksc.predict(sound.model, files)] == [name] * 3


def test_silence_gets_no_guess(sound, random):
    for clip in (np.zeros(8000), np.full(8000, 0.2), random.integers(-1, 2, 8000, "int16")):
        (answer,) = ksc.predict(sound.model, clip)
        assert (answer.label, answer.reason, answer.scores) == (None, "silent", {})


def test_bad_files_raise_or_are_marked(sound, picture):
    files = [next(picture.new.glob("*/*")), next(sound.new.glob("beep/*"))]
    with pytest.raises(ksc.InputError, match=r"\.png: it is a picture"):
        ksc.predict(sound.model, files)
    bad, good = ksc.predict(sound.model, files, skip_bad=True)
    assert bad.error
    assert good.label == "beep"


def test_a_plain_keras_model_is_refused():
    with pytest.raises(ksc.InputError, match="classifier"):
        ksc.class_names(keras.Sequential([keras.Input((2,)), keras.layers.Dense(2)]))


def test_a_stream_keeps_a_model_that_it_loaded_itself(sound):
    answers = ksc.iter_predict(sound.path, sound.new)
    gc.collect()
    assert [a.label for a in answers] == [a.label for a in ksc.predict(sound.model, sound.new)]


def test_many_classes_print_briefly_with_the_hardest_first(random):
    labels, scores = np.arange(900) % 300, np.eye(300)[np.arange(900) % 300]
    scores[labels == 277] = np.eye(300)[5]
    text = str(evaluation(labels, scores))
    assert len(text) < 4000
    assert text.partition("hardest first")[2].splitlines()[3].startswith("277 ")
    assert text.splitlines()[-1].split() == ["277", "5", "3"]
