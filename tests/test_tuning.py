import gc
import hashlib
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import keras
import keras_tuner
import numpy as np
import pytest
from making import signclf

import keras_signclf as ksc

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


@pytest.mark.parametrize("name", ["sign_cnn", "sign_mlp", "image_resnet", "audio_resnet"])
def test_a_space_starts_at_the_factorys_own_model_and_reaches_others(name):
    def outline(model):
        shapes = [weight.shape for weight in model.weights]
        return shapes, float(model.optimizer.learning_rate)

    hypermodel, hp = ksc.tuning.HyperModel(name), ksc.tuning.search_space(name)
    default = outline(getattr(ksc.models, name)())
    assert outline(hypermodel.build(hp)) == default
    hp.values = {each.name: each.prob_to_value(0.99) for each in hp.space}
    assert all(
        ours != theirs for ours, theirs in zip(outline(hypermodel.build(hp)), default, strict=True)
    )


def test_the_spaces_are_those_that_stored_searches_hold():
    stored = json.loads((Path(__file__).parent / "stored/spaces.json").read_text())
    for name, digest in stored.items():
        space = json.dumps(ksc.tuning.search_space(name).get_config()["space"], sort_keys=True)
        assert hashlib.sha256(space.encode()).hexdigest() == digest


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
def test_the_defaults_come_first_and_nothing_is_left_behind(kind, hands, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = ksc.tune(hands, max_trials=3, tuner=kind, **QUICK)
    first = min(model.results.trials, key=lambda trial: trial.number)
    assert (first.values["learning_rate"], first.values["filters_2"]) == (9e-3, 16)
    assert "optimistic" in str(model.results)
    assert not list(tmp_path.iterdir())


def test_the_only_rate_that_learns_wins(random):
    labels = np.arange(60) % 2
    pixels = random.integers(100, size=(60, 8, 8, 3))
    pixels[labels == 1, :4] += 150
    hp = narrowed("learning_rate", [1e-12, 1e-11, 1e-3])
    for name, value in {"dropout": 0.0, "hidden_units_1": 64, "hidden_units_2": 32}.items():
        hp.Fixed(name, value)
    options = {"model": "sign_mlp", "image_size": 8, "epochs": 30, "batch_size": 16}
    model = ksc.tune((pixels, labels), hyperparameters=hp, tuner="random", **options)
    assert [trial.val_accuracy > 0.9 for trial in model.results.trials] == [True, False, False]
    assert model.optimizer.learning_rate.numpy() == pytest.approx(1e-3)
    assert model.results.validation.accuracy > 0.9


def test_the_final_fit_uses_the_winning_batch_size(arrays, random):
    others = (random.integers(256, size=(8, 8, 8, 3)), np.arange(8) % 2)
    options = {"hyperparameters": narrowed("batch_size", [8, 32]), "callbacks": [CountSteps()]}
    model = ksc.tune(arrays, validation=others, max_trials=3, **options, **QUICK)
    assert [64 // model.results.trials[0].values["batch_size"]] * 2 == STEPS


def test_a_frozen_part_runs_once_for_all_trials(toys):
    toys.calls.clear()
    ksc.tune(toys.data(40), model="toy_linear", max_trials=4)
    assert sum(toys.calls) == 40


@pytest.mark.parametrize("policy", ["float32", "mixed_float16"])
def test_each_setting_of_a_linear_head_takes_effect(policy, toys, request):
    if policy != "float32":
        request.getfixturevalue(policy)

    def losses_by_value(name, *values):
        hp = narrowed(name, list(values))
        for other, value in {"learning_rate": 1.0, "dropout": 0.0, "weight_decay": 1e-4}.items():
            if other != name:
                hp.Fixed(other, value)
        data = toys.data(80, noise=100)
        model = ksc.tune(data, model="toy_linear", hyperparameters=hp, batch_size=16, epochs=5)
        return {trial.values[name]: trial.val_loss for trial in model.results.trials}

    for name, values in {"weight_decay": (1e-4, 0.9), "dropout": (0.0, 0.9)}.items():
        losses = losses_by_value(name, *values)
        assert abs(losses[values[0]] - losses[values[1]]) > 2e-5
        # A trial is not touched by the one before it.
        alone = losses_by_value(name, values[1])
        assert alone[values[1]] == pytest.approx(losses[values[1]], abs=2e-6)


@pytest.mark.slow
def test_diverging_trials_are_skipped_unless_all_do(hands):
    options = QUICK | {"model": "sign_mlp", "max_trials": 7, "tuner": "random", "epochs": 3}
    hp = narrowed("learning_rate", [1e30, 1e-3])
    trials = ksc.tune(hands, hyperparameters=hp, **options).results.trials
    assert trials[0].values["learning_rate"] == 1e-3
    assert "diverged" in trials[-1].error
    with pytest.raises(ksc.InputError, match=r"Every trial failed.*diverged"):
        ksc.tune(hands, hyperparameters=narrowed("learning_rate", [1e30]), **options)


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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
