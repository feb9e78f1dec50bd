import json
import re
import shutil
import zipfile
from pathlib import Path

import keras
import numpy as np
import pytest
from making import python, stored_training_data

import keras_signclf as ksc
from keras_signclf.core import description, writing
from keras_signclf.runtimes.loading import resolve
from keras_signclf.tuning import directory

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("version", range(1, description.FORMAT_VERSION + 1))
def test_models_of_every_format_give_their_recorded_answers(version):
    folder = STORED / f"format_{version}"
    for name, expected in json.loads((folder / "answers.json").read_text()).items():
        model = ksc.load(folder / name)
        shape = resolve(model)[1].input.shape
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


@pytest.mark.parametrize("version", [4, 5])
def test_a_stored_model_searches_for_hands_as_it_did(version):
    finder = ksc.load(STORED / f"format_{version}/hand.keras").get_layer("hand_finder")
    assert finder.looks_past_hanging_hands == (version == 5)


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


def test_a_sound_search_of_format_1_resumes_on_its_own_split(tmp_path):
    time = np.arange(2000) / 8000
    rises = [np.sin(2 * np.pi * (300 + 40 * n + 3000 * time) * time) for n in range(6)]
    bursts = [np.random.RandomState(n).uniform(-1, 1, 2000) * np.exp(-9 * time) for n in range(6)]
    # Format 1 did not take these for copies of the bursts.
    hum, fade = np.sin(8000 * time) * (time > 0.2) / 9, np.linspace(1, 0.3, 2000)
    faded = [np.convolve(clip, np.ones(4) / 4, "same") * fade + hum for clip in bursts]
    clips = [np.rint(9000 * clip).astype("int16") for clip in rises + bursts + faded]
    data = clips, [0] * 6 + [1] * 12
    assert len(ksc.inspect(data, sampling_rate=8000).duplicates) >= 5
    shutil.copytree(STORED / "sound_search_1", tmp_path, dirs_exist_ok=True)
    options = {"model": "audio_resnet", "sampling_rate": 8000, "epochs": 1, "directory": tmp_path}
    assert len(ksc.tune(data, max_trials=2, **options).results.trials) == 2


def test_a_stored_model_knows_copies_of_its_training_files():
    """This fails when the fingerprints or their hashes change."""
    for name, (inputs, labels) in stored_training_data().items():
        copies = [np.rint(0.8 * each).astype(each.dtype) for each in inputs]
        assert ksc.evaluate(STORED / "format_3" / name, (copies, labels)).num_seen == len(labels)


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_model_can_be_trained_again(version, sounds):
    model = ksc.load(STORED / f"format_{version}/sound.keras")
    rows = [(path, "ab"[n % 2]) for n, path in enumerate(sorted(sounds.glob("*/*"))[:12])]
    assert ksc.train(rows, model=model, epochs=1).results.num_examples == 10


def test_overwritten_weights_are_refused(sound, tmp_path):
    content = bytearray(sound.path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 64] = b"\xff" * 64
    (tmp_path / "m.keras").write_bytes(content)
    with pytest.raises(ksc.InputError, match="it is damaged"):
        ksc.load(tmp_path / "m.keras")


def test_a_draft_has_the_rights_of_a_new_file_or_of_the_one_that_it_replaces(tmp_path):
    (plain := tmp_path / "plain").touch()
    (private := tmp_path / "private").touch(0o600)
    for path, model in ((tmp_path / "new", plain), (private, private)):
        with writing.replacing(path) as draft:
            draft.write_text("text")
            # On Windows, a file takes its rights from the folder in which it is made.
            assert (draft.parent, draft.stat().st_mode) == (tmp_path, model.stat().st_mode)
        assert path.stat().st_mode == model.stat().st_mode


@pytest.mark.parametrize("output", ["loop.keras", "loop.keras/m.keras"])
def test_a_looping_link_as_output_is_named(tmp_path, hands, output):
    (tmp_path / "loop.keras").symlink_to("loop.keras")
    with pytest.raises(ksc.InputError, match=r"Cannot write .*loop\.keras"):
        ksc.train(hands, output=tmp_path / output)


def test_a_full_temporary_folder_is_named(tmp_path):
    code = """
import resource, numpy as np
from keras_signclf.sources import store
store._MAX_BYTES_IN_MEMORY = 1000
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
arrays = store.Store()
for _ in range(9): arrays.append(np.ones(100))
"""
    done = python("-B", "-c", code, env={"TMPDIR": str(tmp_path)}, check=False)
    assert f"The temporary folder {tmp_path} is full" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("is_used", [False, True])
def test_a_file_from_a_newer_keras_opens_unless_it_uses_what_is_new(sound, tmp_path, is_used):
    new_arguments = b'"turbo": %s, "turbo_rate": 0.5, "units":' % (b"true" if is_used else b"false")
    with zipfile.ZipFile(sound.path) as old, zipfile.ZipFile(tmp_path / "new.keras", "w") as new:
        new.writestr("metadata.json", '{"keras_version": "3.99.0"}')
        new.writestr("config.json", old.read("config.json").replace(b'"units":', new_arguments))
        new.writestr("model.weights.h5", old.read("model.weights.h5"))
    if is_used:
        with pytest.raises(ksc.InputError, match=r"saved by Keras 3\.99\.0.*Upgrade Keras"):
            ksc.load(tmp_path / "new.keras")
    else:
        assert ksc.predict(tmp_path / "new.keras", sound.new) == ksc.predict(sound.path, sound.new)
