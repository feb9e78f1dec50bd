import json
import re
import shutil
import zipfile
from pathlib import Path

import keras
import numpy as np
import pytest
from making import python

import keras_signclf as ksc
from keras_signclf.core import description, writing
from keras_signclf.tuning import directory

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("version", range(1, description.FORMAT_VERSION + 1))
def test_models_of_every_format_give_their_recorded_answers(version):
    folder = STORED / f"format_{version}"
    for name, expected in json.loads((folder / "answers.json").read_text()).items():
        model = ksc.load(folder / name)
        shape = ksc.runtimes.loading.resolve(model)[1].input.shape
        x = np.sin(np.arange(np.prod(shape)) ** 1.5).reshape(1, *shape).astype("f")
        assert ksc.class_names(model) == ["a", "b"]
        np.testing.assert_allclose(
            model(x if len(shape) == 1 else 127 * (x + 1)), expected, atol=1e-4
        )


@pytest.mark.parametrize("version", range(1, directory.FORMAT_VERSION + 1))
def test_searches_of_every_format_resume(version, tmp_path):
    shutil.copytree(STORED / f"search_{version}", tmp_path, dirs_exist_ok=True)
    pixels = (np.arange(12 * 192) ** 2 % 251).astype("uint8").reshape(12, 8, 8, 3)
    options = {"model": "sign_cnn", "image_size": 8, "epochs": 1, "directory": tmp_path}
    stored = json.loads((tmp_path / "signclf_search/trial_1/trial.json").read_text())
    trials = ksc.tune((pixels, np.arange(12) % 2), max_trials=3, **options).results.trials
    rates = {trial.number: trial.values["learning_rate"] for trial in trials}
    assert len(rates) == 3
    assert rates[2] == stored["hyperparameters"]["values"]["learning_rate"]


def test_a_newer_format_says_to_upgrade(sound, tmp_path):
    with zipfile.ZipFile(sound.path) as old, zipfile.ZipFile(tmp_path / "new.keras", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb'(?<="format_version": )\d+', b"9", old.read(name)))
    with pytest.raises(ksc.InputError, match=r"new\.keras.*format 9.*Upgrade"):
        ksc.load(tmp_path / "new.keras")


def test_loading_runs_no_code(tmp_path):
    marker = tmp_path / "ran"
    run_code = keras.layers.Lambda(lambda x, to=str(marker): (open(to, "w").close(), x)[1])
    network = keras.Sequential([keras.Input((8,)), run_code])
    ksc.models.classifier(network, 2, sampling_rate=8000).save(tmp_path / "m.keras")
    marker.unlink()
    with pytest.raises(ksc.InputError, match=r"m\.keras"):
        ksc.load(tmp_path / "m.keras")
    assert not marker.exists()


@pytest.mark.parametrize("name", ["m.keras", "m.tflite", "m.onnx"])
def test_a_damaged_model_is_named(tmp_path, name):
    (tmp_path / name).write_text("nonsense")
    with pytest.raises(ksc.InputError, match=f"{name}: it is damaged"):
        ksc.load(tmp_path / name)


def test_an_interrupt_leaves_the_earlier_file_and_no_draft(tmp_path):
    (path := tmp_path / "m.keras").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), writing.replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("earlier", [path])


def test_a_kill_leaves_the_earlier_file(tmp_path):
    (tmp_path / "m").write_text("earlier")
    code = (
        "import os; from keras_signclf.core.writing import replacing\n"
        "with replacing('m') as draft: draft.write_text('half'); os.kill(os.getpid(), 9)"
    )
    assert python("-c", code, cwd=tmp_path, check=False).returncode == -9
    assert (tmp_path / "m").read_text() == "earlier"


def test_a_full_disk_leaves_the_earlier_model(hands, tmp_path):
    (path := tmp_path / "m.keras").write_text("earlier")
    code = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))\n"
        "from keras_signclf.cli.main import run; run()"
    )
    arguments = ("train", hands, "-o", path, "--model", "sign_mlp", "--epochs", 1)
    done = python("-B", "-c", code, *arguments, check=False)
    assert (done.returncode, path.read_text()) == (1, "earlier")
    assert f"Cannot write {path}" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_output_is_checked_before_the_data(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ksc.InputError, match="Cannot write"):
        ksc.train(tmp_path / "no data", output=tmp_path / "file/m.keras")
