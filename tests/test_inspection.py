import json
import shutil

import numpy as np
import pytest
from making import python, tone, write_picture, write_sound

import keras_signclf as ksc


def kinds(inspection):
    return [finding.kind for finding in inspection.findings]


def test_clean_data_has_no_shortcut_or_fault(sounds, hands):
    for data in (sounds, hands):
        assert set(kinds(ksc.inspect(data))) <= {"copies"}


def test_faulty_files(sounds, tmp_path):
    data = shutil.copytree(sounds, tmp_path / "data")
    (data / "beep/broken.wav").write_text("x")
    silent = write_sound(data / "beep/silent.wav", np.zeros(8000))
    clipped = write_sound(data / "beep/loud.wav", (9 * tone(seconds=0.5)).clip(-1, 1))
    copy = shutil.copy(data / "knock/synthetic_3.wav", data / "chirp/copy.wav")
    inspection = ksc.inspect(data)
    found = json.loads(json.dumps(inspection.to_dict()))
    assert found["classes"] == {"beep": 26, "chirp": 25, "knock": 24}
    assert found["unreadable"] == [str(data / "beep/broken.wav")]
    assert (found["silent"], found["clipped"]) == ([str(silent)], [str(clipped)])
    assert [str(copy), str(data / "knock/synthetic_3.wav")] in found["duplicates"]
    assert {"unreadable", "copies across classes", "silent", "clipped"} <= set(kinds(inspection))


def test_copies_across_a_split(tmp_path):
    original = write_picture(tmp_path / "train/a/1.png")
    shutil.copy(original, write_picture(tmp_path / "test/a/2.png"))
    assert "copies across splits" in kinds(ksc.inspect(tmp_path))


def test_shortcuts(tmp_path, random):
    for number in range(60):
        label, rate, seconds = [("a", 8000, 0.2), ("b", 16000, 0.2), ("c", 16000, 0.4)][number % 3]
        noise = random.normal(0, 0.1, int(rate * seconds * random.uniform(1, 1.3)))
        write_sound(tmp_path / label / f"{number}.wav", noise, rate)
    rate, length = ksc.inspect(tmp_path).findings
    assert "rate predicts" in rate.message
    assert rate.examples[0].startswith("a: 100% of its files have 8000 Hz")
    assert "length predicts" in length.message
    assert length.examples[0].startswith("c: 100%")


def test_the_band_suggests_a_rate(tmp_path):
    for label, hertz in (("low", 1000), ("high", 6000)):
        write_sound(tmp_path / label / "a.wav", tone(hertz, 48000), 48000)
    inspection = ksc.inspect(tmp_path)
    assert inspection.band == pytest.approx((1000, 6000), abs=200)
    assert inspection.suggested_rate == 16000


def test_it_needs_no_tensorflow(sounds, tmp_path):
    code = "import sys, keras_signclf as ksc; ksc.inspect(sys.argv[1], report='r.html')"
    code += "; print(*sys.modules)"
    assert not {"tensorflow", "keras"} & set(
        python("-c", code, sounds, cwd=tmp_path).stdout.split()
    )
