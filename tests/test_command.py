import csv
import inspect
import json
import re
from pathlib import Path

import pytest
from making import python, signclf, write_picture

import keras_signclf as ksc
from keras_signclf.cli import arguments
from keras_signclf.cli.main import main
from keras_signclf.models.family import FAMILIES

DOCS = Path(__file__).parents[1] / "docs"


def test_help_imports_nothing_heavy():
    imported = python("-X", "importtime", "-m", "keras_signclf", "--help").stderr
    assert "argparse" in imported
    assert not re.search(r"\b(numpy|keras|tensorflow|rich)$", imported, re.MULTILINE)


@pytest.mark.slow
def test_the_demo_is_quiet_and_leaves_nothing(tmp_path):
    done = signclf("demo", cwd=tmp_path)
    assert "synthetic" in done.stdout
    scores = [
        float(score) for score in re.findall(r"^Accuracy ([\d.]+)%", done.stdout, re.MULTILINE)
    ]
    assert len(scores) == 2
    assert min(scores) >= 85
    assert not re.search(r"(?i)tensorflow|absl|cuda|warning|\.cc:", done.stderr)
    assert not list(tmp_path.iterdir())


def test_json_and_csv(sound, capsys):
    def run(*words):
        assert main(list(map(str, words))) == 0
        return capsys.readouterr().out.splitlines()

    (scores,) = map(json.loads, run("evaluate", sound.path, sound.new, "--json"))
    assert (scores["num_examples"], scores["classes"]) == (18, ["beep", "chirp", "knock"])
    answers = list(map(json.loads, run("predict", sound.path, sound.new, "--json")))
    assert sum(a["label"] in a["path"] for a in answers) == round(18 * scores["accuracy"])
    assert all(a["scores"][a["label"]] == a["confidence"] for a in answers)
    rows = csv.DictReader(run("predict", sound.path, sound.new, "--csv"))
    assert [(r["path"], r["label"]) for r in rows] == [(a["path"], a["label"]) for a in answers]
    assert json.loads(*run("inspect", sound.new, "--json"))["classes"]["beep"] == 6


def test_predict_carries_on_after_a_bad_file(sound, tmp_path, capsys):
    good = str(sound.new / "beep/synthetic_0.wav")
    assert main(["predict", str(sound.path), str(tmp_path / "gone.wav"), good]) == 1
    output = capsys.readouterr()
    assert output.out.startswith(f"{good}\tbeep\t")
    assert "gone.wav: No such file" in output.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train {tmp}/gone -o {tmp}/m.keras", "gone does not exist"),
        ("train {tmp} -o {tmp}/m.keras", "holds no sounds, pictures or videos"),
        ("train {sounds}/beep -o {tmp}/m.keras", "no class folders"),
        ("train {sounds} -o {tmp}/m.keras --labels (", "no regular expression"),
        ("evaluate {model} {hands}", ".png is a picture, but sounds are needed"),
        ("evaluate {tmp}/gone.keras {sounds}", "no model at"),
        ("predict {model} {hands}", "holds no sounds"),
        ("scan {model} {tmp}/gone.wav", "gone.wav: No such file"),
        ("export {model} {tmp}/m.pt", "must end in .tflite or .onnx"),
        ("fetch imagenet", "Choose from: fsdd"),
    ],
)
def test_bad_input_gets_one_message(words, message, sound, hands, tmp_path, capsys):
    (earlier := tmp_path / "m.keras").write_text("earlier")
    places = {"tmp": tmp_path, "sounds": sound.training, "hands": hands, "model": sound.path}
    assert main([word.format(**places) for word in words.split()]) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert earlier.read_text() == "earlier"


def test_every_option_is_a_keyword_of_its_verb_and_is_documented():
    page, commands = (DOCS / "command.md").read_text(), arguments.parser()._actions[-1].choices
    for name, command in commands.items():
        assert f"signclf {name}" in page
        options = [a for a in command._actions if a.option_strings and a.dest != "help"]
        assert all(option.option_strings[-1] in page for option in options)
        if name != "demo":
            verb = getattr(ksc, name.replace("-", "_"))
            assert {o.dest for o in options} <= {*inspect.signature(verb).parameters, "style"}
    assert all(name in commands["train"].format_help() for name in FAMILIES)


def test_every_public_name_is_documented():
    page = (DOCS / "api.md").read_text()
    modules = (ksc, ksc.data, ksc.layers, ksc.models, ksc.plots, ksc.tuning)
    assert [name for module in modules for name in module.__all__ if name not in page] == []


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    write_picture(tmp_path / "손/é.png")
    env = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C.UTF-8"}  # As on Windows.
    assert "손" in signclf("inspect", tmp_path, env=env, encoding="utf-8").stdout
    done = signclf("inspect", tmp_path / "손/gone", env=env, encoding="utf-8", check=False)
    assert "손" in done.stderr
