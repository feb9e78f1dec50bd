import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from making import python, write_video

from keras_signclf.kinds.picture.synthetic import synthetic_hand

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / f"{name}.py"))
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("gunshot_cnn {sounds}", "Prediction(path="),
        ("sign_networks {hands}", "sign_cnn: training"),
        ("own_model {sounds}", "classifier learned from 57 files"),
        ("stock_tuner {hands} --max-trials 2", "'third_block': False"),
        ("sign_table {hands} {hands} --seeds 1", "{'third_block': True} 0.01 64 100 training"),
        ("tune_gunshots {sounds} {tmp} --max-trials 1", "Trials, the winner first"),
        ("trusted_score {hands} {tmp} --model sign_cnn --folds 2", "on 72 pictures"),
    ],
)
@pytest.mark.slow
def test_training_examples(run, command, expected, sounds, hands, tmp_path):
    words = [word.format(sounds=sounds, hands=hands, tmp=tmp_path) for word in command.split()]
    assert expected in run(*words, "--epochs", 1)


@pytest.mark.parametrize(("name", "suffix"), [("run_litert", ".tflite"), ("run_onnx", ".onnx")])
def test_runtime_examples_need_only_their_runtime(name, suffix, sound, exports, tmp_path):
    clips = [soundfile.read(sound.new / c / "synthetic_0.wav")[0] for c in ("knock", "beep")]
    np.save(batch := tmp_path / "batch.npy", clips)
    done = python("-X", "importtime", EXAMPLES / f"{name}.py", exports[suffix], batch)
    assert [line.split()[0] for line in done.stdout.splitlines()[1:]] == ["knock", "beep"]
    assert not {"keras", "keras_signclf", "tensorflow"} & set(done.stderr.split())


def test_live_signs_follows_a_video(run, picture, tmp_path, random):
    frames = np.repeat([synthetic_hand(name, random) for name in ("fist", "five")], 10, axis=0)
    video = write_video(tmp_path / "signs.mkv", frames)
    assert run("live_signs", picture.path, video).split()[2::3] == ["fist", "five"]
