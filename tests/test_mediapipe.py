"""MediaPipe Tasks' own classifiers on our exports, in the Python that MEDIAPIPE_PYTHON names."""

import os
import subprocess
import sys

import pytest

import keras_signclf as ksc

pytestmark = pytest.mark.mediapipe

CLASSIFY = """
import sys, wave
import mediapipe, numpy
from mediapipe.tasks.python import BaseOptions, audio, vision
from mediapipe.tasks.python.components.containers import AudioData

model, *paths = sys.argv[1:]
for path in paths:
    options = {"base_options": BaseOptions(model_asset_path=model), "max_results": 1}
    if path.endswith(".wav"):
        with wave.open(path) as file:
            samples = numpy.frombuffer(file.readframes(-1), "<i2") / 32768
            clip = AudioData.create_from_array(samples, file.getframerate())
        options = audio.AudioClassifierOptions(**options)
        with audio.AudioClassifier.create_from_options(options) as task:
            result = task.classify(clip)[0]
    else:
        options = vision.ImageClassifierOptions(**options)
        with vision.ImageClassifier.create_from_options(options) as task:
            result = task.classify(mediapipe.Image.create_from_file(path))
    print(result.classifications[0].categories[0].category_name)
"""


@pytest.mark.parametrize("quantize", [None, "int8"])
@pytest.mark.parametrize("kind", ["sound", "picture"])
def test_mediapipe_names_the_right_class(kind, quantize, request, tmp_path):
    trained = request.getfixturevalue(kind)
    ksc.export(trained.model, path := tmp_path / "m.tflite", quantize=quantize)
    files = sorted(trained.new.glob("*/synthetic_0.*"))
    command = [os.environ.get("MEDIAPIPE_PYTHON", sys.executable), "-c", CLASSIFY, path, *files]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.split() == [file.parent.name for file in files], done.stderr
