import gc
import inspect
import json
import os
import socket
import subprocess
import sys
import time

import keras
import keras_tuner
import numpy as np
import pytest
from making import signclf

import keras_signclf as ksc
from keras_signclf.sources.finding import find_examples
from keras_signclf.training import features
from keras_signclf.training.job import Job
from keras_signclf.training.recipes import RECIPES
from keras_signclf.tuning.spaces import settings
from keras_signclf.tuning.trials import _AdjustableHead

QUICK = {"model": "sign_cnn", "epochs": 2, "image_size": 16}
FLAGS = ["--model", "sign_cnn", "--epochs", "2", "--image-size", "16", "--json"]
STEPS = []


class CountSteps(keras.callbacks.Callback):
    def on_epoch_begin(self, epoch, logs=None):
        STEPS.append(0)

    def on_train_batch_end(self, batch, logs=None):
        STEPS[-1] += 1


@pytest.fixture
def arrays(random):
    STEPS.clear()
    return random.integers(256, size=(64, 8, 8, 3)).astype("f"), np.arange(64) % 2


def narrowed(name, values):
    hp = keras_tuner.HyperParameters()
    hp.Choice(name, values)
    return hp


@pytest.mark.parametrize("name", RECIPES)
def test_every_space_starts_at_the_factorys_defaults(name):
    space = ksc.tuning.search_space(name)
    chosen, parameters = (
        settings(name, space),
        inspect.signature(getattr(ksc.models, name)).parameters,
    )
    assert chosen.pop("batch_size") == RECIPES[name].batch_size
    assert chosen == {key: parameters[key].default for key in {*chosen, "dropout"}}
    assert space.space[0].sampling == "log"
    assert space.space[0].min_value <= chosen["learning_rate"] <= space.space[0].max_value


@pytest.mark.parametrize("as_dataset", [False, True])
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (keras_tuner.RandomSearch, {"max_trials": 2}),
        (keras_tuner.BayesianOptimization, {"max_trials": 3, "num_initial_points": 2}),
        (keras_tuner.Hyperband, {"max_epochs": 2, "factor": 3}),
    ],
)
def test_stock_tuners_apply_the_batch_size(kind, options, as_dataset, arrays, tmp_path):
    hypermodel = ksc.tuning.HyperModel(ksc.models.sign_cnn, 2, image_size=8)
    hp = narrowed("batch_size", [8, 32])
    tuner = kind(
        hypermodel, "val_accuracy", hyperparameters=hp, directory=tmp_path, seed=1, **options
    )
    data = [ksc.data.image_dataset(arrays, image_size=8, batch_size=20)] if as_dataset else arrays
    tuner.search(*data, validation_data=arrays, epochs=2, callbacks=[CountSteps()], verbose=0)
    sizes = [trial.hyperparameters["batch_size"] for trial in tuner.oracle.trials.values()]
    assert [64 // size for size in sizes for _ in range(2)] == STEPS
    assert ksc.class_names(tuner.get_best_models()[0]) == ["0", "1"]


@pytest.mark.parametrize("kind", ["bayesian", "random", "hyperband"])
def test_the_defaults_come_first_and_the_best_wins(kind, hands, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = ksc.tune(hands, max_trials=3, tuner=kind, **QUICK)
    trials = model.results.trials
    assert min(trials, key=lambda t: t.number).values == ksc.tuning.search_space("sign_cnn").values
    assert trials[0] == max(trials, key=lambda trial: (trial.val_accuracy, -trial.val_loss))
    assert model.optimizer.learning_rate.numpy() == pytest.approx(trials[0].values["learning_rate"])
    assert model.results.validation.accuracy == trials[0].val_accuracy or kind == "hyperband"
    assert "optimistic" in str(model.results)
    assert not list(tmp_path.iterdir())


def test_the_final_fit_uses_the_winning_batch_size(arrays, random):
    others = (random.integers(256, size=(8, 8, 8, 3)), np.arange(8) % 2)
    options = {"hyperparameters": narrowed("batch_size", [8, 32]), "callbacks": [CountSteps()]}
    model = ksc.tune(arrays, validation=others, max_trials=3, **options, **QUICK)
    assert [64 // model.results.trials[0].values["batch_size"]] * 2 == STEPS


def test_a_frozen_part_runs_once_for_all_trials(sounds, monkeypatch):
    rows, append = [], features.Store.append
    monkeypatch.setattr(features.Store, "append", lambda s, a: rows.append(a.ndim) or append(s, a))
    ksc.tune(sounds, model="audio_resnet", epochs=1, max_trials=3)
    assert (rows.count(1), rows.count(3)) == (72, 72)  # Decoded clips, and spectrograms.


def test_one_traced_head_follows_each_trials_settings(sounds):
    job = Job(find_examples(sounds), "sounds", {}, None, None, False, 0)
    candidate = job.candidate(ksc.models.audio_pretrained(3, duration=0.3, weights=None))
    candidate.features.compute(everything := np.arange(72))
    head = _AdjustableHead(candidate, 0)

    def fitted(learner):
        learner.fit(everything, epochs=12)
        return learner.logits(everything)

    chosen = {"learning_rate": 0.7, "batch_size": 16, "dropout": 0.0, "weight_decay": 0.1}
    with_dropout = fitted(head.adjusted(**chosen | {"dropout": 0.5}))
    fitted(head.adjusted(5.0, 32, 0.2, 1e-4))
    actual = fitted(head.adjusted(**chosen))
    np.testing.assert_allclose(actual, fitted(candidate.learner(0, **chosen)), atol=1e-3)
    assert 1e-3 < np.abs(with_dropout - actual).mean() < 0.1 * np.abs(actual).mean()


def test_diverging_trials_are_skipped_unless_all_do(hands):
    options = QUICK | {"model": "sign_mlp", "max_trials": 7, "tuner": "random", "epochs": 3}
    hp = narrowed("learning_rate", [1e30, 1e-3])
    trials = ksc.tune(hands, hyperparameters=hp, **options).results.trials
    assert trials[0].values["learning_rate"] == 1e-3
    assert "diverged" in trials[-1].error
    with pytest.raises(ksc.InputError, match=r"Every trial failed.*diverged"):
        ksc.tune(hands, hyperparameters=narrowed("learning_rate", [1e30]), **options)


def test_trials_leave_no_models_behind(hands):
    def count():
        gc.collect()
        return sum(type(thing) is keras.layers.Dense for thing in gc.get_objects())

    before = count()
    ksc.tune(hands, max_trials=8, **QUICK | {"epochs": 1, "tuner": "random"})
    assert count() - before <= 4


def test_another_search_is_refused_and_nothing_is_deleted(hands, arrays, tmp_path):
    (mine := tmp_path / "notes.txt").write_text("mine")
    options = QUICK | {"max_trials": 1, "directory": tmp_path}
    ksc.tune(hands, **options)
    with pytest.raises(ksc.InputError, match="differs in its data"):
        ksc.tune(arrays, **options)
    with pytest.raises(ksc.InputError, match="differs in its search space"):
        ksc.tune(hands, batch_size=8, **options)
    assert mine.read_text() == "mine"


def start(*arguments, **env):
    command = [sys.executable, "-m", "keras_signclf", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=os.environ | env, text=True, **pipes)


def test_a_killed_search_resumes(hands, tmp_path):
    arguments = ["tune", hands, "-o", tmp_path / "m.keras", "--directory", tmp_path, *FLAGS]
    with start(*arguments, "--max-trials", 7) as first:
        while first.poll() is None and not list(tmp_path.glob("*/trial_2/trial.json")):
            time.sleep(0.02)
        first.kill()
    finished = (record := tmp_path / "signclf_search/trial_0/trial.json").stat().st_mtime_ns
    done = signclf(*arguments, "--max-trials", 7)
    assert "Resuming after" in done.stderr
    assert len(json.loads(done.stdout)["trials"]) >= 6
    assert record.stat().st_mtime_ns == finished


def test_a_chief_and_workers_share_a_search(hands, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        env = {
            "KERASTUNER_ORACLE_IP": "127.0.0.1",
            "KERASTUNER_ORACLE_PORT": str(probe.getsockname()[1]),
        }

    def member(name, *extra):
        arguments = ["tune", hands, "-o", tmp_path / f"{name}.keras", "--max-trials", 12, *FLAGS]
        return start(*arguments, *extra, KERASTUNER_TUNER_ID=name, **env)

    processes = [member("chief"), member("stranger", "--seed", 1)]
    try:
        assert "differ from the chief's" in processes[1].communicate(timeout=200)[1]
        processes += [member("tuner0"), member("tuner1")]
        outputs = [process.communicate(timeout=200) for process in (processes[0], *processes[2:])]
    finally:
        for process in processes:
            process.kill()
    assert [process.returncode for process in processes] == [0, 1, 0, 0], outputs
    trials = json.loads(outputs[0][0])["trials"]
    assert [trial["error"] for trial in trials] == [None] * 12
    assert [path.name for path in tmp_path.iterdir()] == ["chief.keras"]
