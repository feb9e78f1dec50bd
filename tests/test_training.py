import shutil

import keras
import numpy as np
import pytest
from making import write_picture, write_sound
from scipy.special import softmax

import keras_signclf as ksc
from keras_signclf.kinds.sound.synthetic import synthetic_sound
from keras_signclf.training.calibration import fit_temperature
from keras_signclf.training.features import Features

QUICK = {"model": "sign_cnn", "epochs": 2, "image_size": 16}


@pytest.mark.parametrize("kind", ["sound", "picture"])
def test_the_saved_model_gets_new_files_right(kind, request):
    trained = request.getfixturevalue(kind)
    assert ksc.evaluate(trained.path, trained.new).accuracy >= 0.85
    # Batch normalisation's running statistics have caught up with training.
    assert trained.model.results.accuracy >= 0.9


def test_the_reported_validation_score_is_that_of_evaluate(sound):
    reported = sound.model.results.validation
    again = ksc.evaluate(sound.path, [(e.source, e.label) for e in reported.examples])
    np.testing.assert_allclose(reported.probabilities, again.probabilities, atol=1e-4)


def test_rate_and_length_come_from_the_files(tmp_path, sound, random):
    assert sound.model.input_shape == (None, 8000)
    for number, rate in enumerate([8000, 44100] * 3):
        write_sound(
            tmp_path / f"{number % 2}/{number}.wav", random.normal(0, 0.1, rate * 3 // 4), rate
        )
    options = {"model": "audio_resnet", "epochs": 1}
    assert ksc.train(tmp_path, **options).input_shape == (None, 6000)
    assert ksc.train(tmp_path, sampling_rate=4000, duration=1, **options).input_shape == (
        None,
        4000,
    )


def test_the_same_seed_gives_the_same_model(hands):
    options = QUICK | {"model": "image_resnet"}
    first, again, other = (ksc.train(hands, seed=s, **options).get_weights() for s in (3, 3, 4))
    assert all(map(np.array_equal, first, again))
    assert not np.array_equal(first[0], other[0])


def test_with_no_validation_every_file_is_learned_from(hands, monkeypatch):
    seen, take = set(), Features.take

    def spy(self, indices):
        if len(indices) == 8:  # A training batch.
            seen.update(indices)
        return take(self, indices)

    monkeypatch.setattr(Features, "take", spy)
    model = ksc.train(hands, validation=0, batch_size=8, **QUICK)
    assert (len(seen), model.results.validation) == (72, None)


def test_callbacks_see_the_whole_model_and_can_stop_it(sounds, tmp_path):
    stop = keras.callbacks.EarlyStopping("val_loss", min_delta=100, patience=1)
    keep = keras.callbacks.ModelCheckpoint(tmp_path / "best.keras")
    model = ksc.train(sounds, model="audio_resnet", epochs=9, callbacks=[stop, keep])
    assert len(model.results.history["loss"]) == 2
    assert ksc.class_names(tmp_path / "best.keras") == ["beep", "chirp", "knock"]


def test_a_model_built_from_a_count_takes_the_datas_names(hands):
    model = ksc.models.sign_cnn(3)
    assert ksc.train(hands, model=model, epochs=1) is model
    assert ksc.class_names(model) == ["fist", "five", "two"]


def test_a_rare_class_is_not_given_up(random):
    names = ["chirp"] * 100 + ["beep"] * 6
    clips = [synthetic_sound(name, random, 8000) for name in names + ["beep"] * 20]
    model = ksc.train((clips[:106], names), sampling_rate=8000, epochs=40)
    assert ksc.evaluate(model, (clips[106:], ["beep"] * 20)).accuracy >= 0.8


def test_a_class_of_silence_is_an_answer(random):
    clips = [synthetic_sound("beep", random, 8000) for _ in range(8)] + [np.zeros(4000)] * 8
    model = ksc.train((clips, ["beep"] * 8 + ["quiet"] * 8), sampling_rate=8000, validation=0)
    assert ksc.predict(model, np.zeros(4000))[0].label == "quiet"


def test_two_silent_classes_are_refused():
    with pytest.raises(ksc.InputError, match="are silent"):
        ksc.train((np.zeros((8, 4000)), [0, 1] * 4), sampling_rate=8000, validation=0)


def test_without_weights_auto_says_so_and_a_named_model_fails(hands, capsys):
    assert ksc.train(hands, epochs=1).name == "image_resnet"
    assert "Going without hand_pretrained" in capsys.readouterr().err
    with pytest.raises(ksc.InputError, match=r"hand_landmark_full\.tflite"):
        ksc.train(hands, model="hand_pretrained")


def test_all_unreadable_files_are_listed_at_once(hands, tmp_path):
    data = shutil.copytree(hands, tmp_path / "data")
    (data / "two/bad1.png").write_text("x")
    (data / "five/bad2.jpg").symlink_to(tmp_path / "gone")
    with pytest.raises(ksc.InputError, match=r"(?s)bad2\.jpg.*bad1\.png.*--skip-bad"):
        ksc.train(data, **QUICK)
    assert ksc.train(data, skip_bad=True, validation=0, **QUICK).results.num_examples == 72


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "resnet"}, "Choose from: audio_cnn"),
        ({"model": "audio_cnn"}, "holds pictures, but audio_cnn takes sounds"),
        ({"validation": 20}, "from 0 up to 1"),
        ({"epochs": 0}, "`epochs` between"),
        ({"duration": 1}, "does not apply"),
        ({"image_size": 10**6}, "between 8 and 1024"),
        ({"output": "model.h5"}, "must end in .keras"),
    ],
)
def test_bad_options(hands, options, message):
    with pytest.raises(ksc.InputError, match=message):
        ksc.train(hands, **QUICK | options)


def test_one_class_is_refused(tmp_path):
    with pytest.raises(ksc.InputError, match='only the class "a"'):
        ksc.train(write_picture(tmp_path / "a/1.png").parents[1])


def test_divergence_is_an_error(hands):
    with pytest.raises(ksc.InputError, match="diverged"):
        ksc.train(hands, model=ksc.models.sign_mlp(3, learning_rate=1e30), epochs=4)


def test_calibration_recovers_a_known_temperature(random):
    logits = random.normal(0, 2, (8000, 4))
    labels = (softmax(logits, axis=1).cumsum(axis=1) < random.random((8000, 1))).sum(axis=1)
    assert fit_temperature(3 * logits, labels) == pytest.approx(3, rel=0.05)


def test_cross_validation_scores_each_file_once_and_holds_out_whole_groups(hands):
    result = ksc.cross_validate(hands, folds=3, groups=r"(\d)\.png", **QUICK)
    assert len({example.name for example in result.examples}) == result.num_examples == 72
    assert sum(len(fold.group_accuracy) for fold in result.folds) == 10


def test_cross_validation_forgets_each_fold(random):
    """Random labels can be memorised, so a leak between folds would beat chance."""
    data = (random.integers(256, size=(60, 8, 8, 3)), np.arange(60) % 2)
    result = ksc.cross_validate(data, folds=3, model="image_resnet", image_size=32, epochs=60)
    assert result.accuracy < 0.72
