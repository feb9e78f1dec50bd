"""Each port against the network that it was made from."""

import keras
import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from keras_signclf.kinds.picture.synthetic import synthetic_hand
from keras_signclf.kinds.sound.synthetic import SOUND_CLASSES, synthetic_sound
from keras_signclf.layers.yamnet_spectrogram import YamnetSpectrogram
from keras_signclf.models.encoders import mediapipe, resnet, whisper, yamnet

pytestmark = pytest.mark.weights


def run_litert(path, x):
    interpreter = Interpreter(str(path))
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], x)
    interpreter.invoke()
    return [interpreter.get_tensor(output["index"]) for output in interpreter.get_output_details()]


def test_hand_network(random):
    x, path = synthetic_hand("two", random, 224)[None] / np.float32(255), mediapipe.HAND.path()
    _, landmarks, world, presence, handedness = mediapipe.hand_network(path)(x)
    ours = (landmarks, presence, handedness, world)
    for actual, expected in zip(ours, run_litert(path, x), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4)


def test_palm_network(random):
    x, path = synthetic_hand("five", random, 192)[None] / np.float32(255), mediapipe.PALM.path()
    coarse_scores, coarse_boxes, scores, boxes = mediapipe.palm_network(path)(x)
    ours = [(boxes, coarse_boxes), (scores, coarse_scores)]
    for grids, expected in zip(ours, run_litert(path, x), strict=True):
        actual = np.concatenate([np.ravel(grid) for grid in grids])
        np.testing.assert_allclose(actual, expected.ravel(), atol=2e-3)


@pytest.mark.originals
def test_whisper_front_end_and_encoder(random):
    import torch
    import transformers

    clip = np.resize(synthetic_sound("chirp", random), 30 * 16000)
    features = transformers.WhisperFeatureExtractor()(clip, sampling_rate=16000).input_features
    original = transformers.WhisperModel.from_pretrained("openai/whisper-tiny").encoder
    outputs = []
    for block in original.layers:
        block.register_forward_hook(
            lambda _, __, y: outputs.append(y[0] if type(y) is tuple else y)
        )
    with torch.no_grad():
        original(torch.tensor(np.array(features)))

    padded = np.pad(clip, 200, "reflect")[None, :-160]  # The original centres its frames.
    inputs = keras.Input(padded.shape[1:])
    depths = whisper.encoder(whisper.log_mel(inputs, 16000), whisper.WHISPER.path())
    port = keras.Model(inputs, depths)
    for actual, expected in zip(port(padded)[1:], outputs, strict=True):
        np.testing.assert_allclose(actual, expected.numpy(), rtol=1e-3, atol=5e-3)


@pytest.mark.originals
def test_resnet(random):
    import timm
    import torch

    pixels = synthetic_hand("five", random, 160)[None].astype("f")
    original = timm.create_model("resnet18.a1_in1k", pretrained=True, features_only=True).eval()
    config = original.pretrained_cfg
    scaled = ((pixels / 255 - config["mean"]) / config["std"]).astype("f")
    with torch.no_grad():
        outputs = original(torch.tensor(scaled).permute(0, 3, 1, 2))[1:]

    inputs = keras.Input((160, 160, 3))
    port = keras.Model(inputs, resnet.resnet18_stages(inputs, 4))
    resnet.fill_resnet18(port, resnet.RESNET.path())
    for actual, expected in zip(port(pixels), outputs, strict=True):
        np.testing.assert_allclose(actual, expected.permute(0, 2, 3, 1).numpy(), atol=1e-3)


@pytest.mark.parametrize("name", SOUND_CLASSES)
def test_yamnet(name, random):
    clip, path = np.resize(synthetic_sound(name, random), 15600), yamnet.YAMNET.path()
    interpreter = Interpreter(str(path), experimental_preserve_all_tensors=True)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], clip)
    interpreter.invoke()
    tensors = {tensor["index"]: tensor for tensor in interpreter.get_tensor_details()}

    samples = keras.Input(clip.shape)
    level = YamnetSpectrogram(16000)(samples)
    port = keras.Model(samples, [level, *yamnet.convolutions(level, path)])
    actual_level, *outputs = port(clip[None])
    np.testing.assert_allclose(actual_level, interpreter.get_tensor(27), atol=2e-3)
    # The file rounds every layer's output to 8 bits, and the port does not.
    for actual, index in zip(outputs, range(35, 114, 6), strict=True):
        scale, zero = tensors[index]["quantization"]
        expected = (interpreter.get_tensor(index).astype("f") - zero) * scale
        assert np.linalg.norm(actual - expected) < 0.2 * np.linalg.norm(expected)
