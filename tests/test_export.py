import json
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np
import pytest
from making import python

import keras_signclf as ksc
from keras_signclf.core.outcome import UNKNOWN
from keras_signclf.core.private import litert_schema, unpack_litert
from keras_signclf.exporting import checks
from keras_signclf.exporting.conversion import FORMATS as FORMAT_MODULES
from keras_signclf.kinds.picture.input import ImageInput
from keras_signclf.models.head import with_head
from keras_signclf.models.parts import FROZEN, STANDARDIZE

FORMATS = pytest.mark.parametrize("suffix", [".tflite", ".onnx"])


@FORMATS
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("audio_cnn", {"duration": 0.1}),
        ("audio_pretrained", {"duration": 0.25, "weights": None}),
        ("audio_combined", {"duration": 0.25, "weights": None}),
        ("audio_events", {"duration": 0.25, "weights": None}),
        ("sign_mlp", {}),
        ("sign_cnn", {"third_block": True, "hidden_units": 8}),
        ("image_resnet", {}),
        ("image_finetuned", {"weights": None, "image_size": 32}),
    ],
)
def test_an_export_matches_keras_in_any_batch_size(name, options, suffix, tmp_path, random):
    keras.utils.set_random_seed(0)
    model = getattr(ksc.models, name)(["é", "b"], **options)
    ksc.export(model, path := tmp_path / f"m{suffix}")
    exported = ksc.load(path)
    assert exported.description == model.layers[-1].description
    for size in (1, 3):
        x = random.random((size, *model.input_shape[1:]), "f") * (1 if "audio" in name else 255)
        np.testing.assert_allclose(exported(x), model(x), atol=1e-4)


@FORMATS
@pytest.mark.parametrize(("mode", "ratio"), [("float16", 1.8), ("int8", 3)])
def test_quantizing_shrinks_a_trained_model_and_keeps_its_answers(
    picture, suffix, mode, ratio, tmp_path
):
    result = ksc.export(picture.path, tmp_path / f"m{suffix}", quantize=mode, data=picture.new)
    assert 4 * picture.model.count_params() / result.num_bytes > ratio
    assert result.accuracy == result.keras_accuracy


def test_a_file_that_turns_known_inputs_away_is_refused(picture):
    original = ksc.evaluate(picture.model, picture.new)
    doubted = [replace(outcome, no_answer=UNKNOWN) for outcome in original.outcomes]
    exported = replace(original, outcomes=doubted)
    assert exported.accuracy == original.accuracy
    with pytest.raises(ksc.InputError, match=r"right and kept fell from .* to 0\.0%"):
        checks.check_accuracy(exported, original, "int8", "m.tflite")


@FORMATS
def test_quantizing_spares_the_spectrogram(sound, suffix, tmp_path):
    ksc.export(sound.model, path := tmp_path / f"m{suffix}", quantize="int8")
    # A pure tone leaves most bands near the floor, where rounded waves would leak.
    x = np.sin(np.arange(8000) * np.array([[0.2], [0.4]])).astype("f") * np.hanning(8000)
    np.testing.assert_allclose(ksc.load(path)(x), sound.model(x), atol=0.02)


@FORMATS
def test_rounding_errors_cancel_within_a_convolutions_window(suffix, tmp_path):
    keras.utils.set_random_seed(0)
    convolution = keras.layers.Conv2D(8, 15)
    layers = [keras.Input((15, 15, 3)), ksc.layers.Normalize255(), convolution]
    model = ksc.models.classifier(keras.Sequential([*layers, keras.layers.Flatten()]), 8)
    ksc.export(model, path := tmp_path / f"m{suffix}", quantize="int8")
    red = np.broadcast_to(np.float32([255, 0, 0]), (1, 15, 15, 3))
    errors = np.log(ksc.load(path)(red) / model(red).numpy())
    # Rounded one by one, 225 weights would be off by about four steps.
    step = np.abs(convolution.kernel).max() / 127
    assert 0 < np.ptp(errors) < 1.01 * step


def dense_model(kernel):
    model = keras.Sequential([keras.Input((3, len(kernel))), keras.layers.Dense(kernel.shape[1])])
    model.layers[0].kernel.assign(kernel)
    return model


def run_int8(model, path, batch):
    ksc.export(model, path, quantize="int8")
    return FORMAT_MODULES[path.suffix].open_function(path.read_bytes())(np.float32(batch))


@FORMATS
def test_int8_rounds_each_row_of_a_dense_layer_on_its_own_scale(suffix, tmp_path, random):
    # These weights survive rounding, so any error is that of the inputs.
    kernel = random.choice([-1.0, 0.0, 1.0], (128, 64))
    scales = np.reshape([1e-3, 1, 1e3, 1e-2, 10, 0], (2, 3, 1))
    batch = random.normal(size=(2, 3, 128)) * scales
    errors = run_int8(dense_model(kernel), tmp_path / f"m{suffix}", batch) - batch @ kernel
    largest = np.abs(errors).max(axis=2, keepdims=True)
    assert (largest <= 0.3 * scales).all()
    assert (largest >= 0.01 * scales).all()


@FORMATS
def test_int8_leaves_the_inputs_of_a_narrow_layer_alone(suffix, tmp_path, random):
    kernel, batch = random.choice([-1.0, 0.0, 1.0], (64, 64)), random.normal(size=(2, 3, 64))
    actual = run_int8(dense_model(kernel), tmp_path / f"m{suffix}", batch)
    np.testing.assert_allclose(actual, batch @ kernel, atol=1e-4)


@FORMATS
def test_int8_sums_of_the_largest_products_do_not_clip(suffix, tmp_path):
    kernel, batch = np.ones((128, 64)) * np.resize([1, -1], 64), np.ones((1, 3, 128))
    actual = run_int8(dense_model(kernel), tmp_path / f"m{suffix}", batch)
    np.testing.assert_allclose(actual, batch @ kernel, rtol=1e-4)


@FORMATS
def test_quantizing_spares_a_linear_head(suffix, tmp_path, random):
    spec = ImageInput(32, 32)
    backbone = keras.Model(
        pixels := keras.Input(spec.shape), keras.layers.Flatten()(pixels), name=FROZEN
    )
    options = {"dropout": 0, "learning_rate": 1.0, "weight_decay": 0}
    model = with_head(backbone, 2, spec, "head", np.ones(3072), **options)
    model.get_layer(STANDARDIZE).moving_variance.assign(10 ** random.uniform(-3, 3, 3072))
    assert ksc.export(model, tmp_path / f"m{suffix}", quantize="int8").difference < 1e-5


def test_a_failed_check_leaves_the_earlier_file(picture, tmp_path, monkeypatch):
    (path := tmp_path / "m.tflite").write_text("earlier")
    monkeypatch.setattr(checks, "trace", lambda model: lambda x: model(x).numpy() + 2e-4)
    with pytest.raises(ksc.InputError, match="differ from Keras"):
        ksc.export(picture.model, path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("earlier", [path])


def test_a_missing_runtime_gives_the_install_command(sound, exports, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ksc.InputError, match=r'pip install "keras-signclf\[onnx\]"'):
        ksc.export(sound.model, tmp_path / "m.onnx")
    with pytest.raises(ksc.InputError, match="pip install"):
        ksc.load(exports[".onnx"])


@FORMATS
def test_the_verbs_take_an_export_without_tensorflow(sound, exports, suffix):
    code = """
import json, sys, keras_signclf as ksc
model, clip = ksc.load(sys.argv[1]), sys.argv[2] + "/chirp/synthetic_0.wav"
answers = ksc.predict(model, clip)[0].label, ksc.scan(model, clip)[0].label
accuracy = ksc.evaluate(model, sys.argv[2]).accuracy
print(json.dumps([*answers, accuracy, "tensorflow" in sys.modules]))
"""
    expected = ["chirp", "chirp", ksc.evaluate(sound.model, sound.new).accuracy, False]
    assert json.loads(python("-c", code, exports[suffix], sound.new).stdout) == expected


@FORMATS
def test_an_overwritten_block_is_refused(exports, suffix, tmp_path):
    content = bytearray(exports[suffix].read_bytes())
    content[len(content) // 2 : len(content) // 2 + 512] = bytes(512)
    (path := tmp_path / f"m{suffix}").write_bytes(content)
    with pytest.raises(ksc.InputError, match=f"m{suffix}: it is damaged"):
        ksc.load(path)


def test_damage_in_a_file_with_no_checksum_gives_no_label(tmp_path, random):
    content = bytearray((Path(__file__).parent / "stored/format_1/picture.tflite").read_bytes())
    weights = max((buffer.data for buffer in unpack_litert(content).buffers), key=np.size).tobytes()
    (model := tmp_path / "m.tflite").write_bytes(content.replace(weights, b"\xff" * len(weights)))
    with pytest.raises(ksc.InputError, match=r"m\.tflite is damaged"):
        ksc.predict(model, random.integers(256, size=(8, 8, 3)))


@FORMATS
def test_threads_can_share_an_export(exports, suffix, random):
    model = ksc.load(exports[suffix])
    batches = [random.normal(0, 0.1, (1 + number % 3, 8000)) for number in range(60)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(model, batches))
    for batch, actual in zip(batches, together, strict=True):
        np.testing.assert_allclose(actual, model(batch), atol=1e-6)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_loaded_export_holds_no_file_open_or_mapped(exports):
    model = ksc.load(exports[".tflite"])
    model(np.zeros((1, 8000)))
    assert str(exports[".tflite"]) not in Path("/proc/self/maps").read_text()
    assert exports[".tflite"] not in [link.resolve() for link in Path("/proc/self/fd").iterdir()]


def test_a_litert_files_buffers_are_aligned(exports):
    content = np.frombuffer(exports[".tflite"].read_bytes(), np.uint8)
    model = litert_schema().Model.GetRootAs(content.data)
    buffers = map(model.Buffers, range(model.BuffersLength()))
    addresses = [buffer.DataAsNumpy().ctypes.data for buffer in buffers if buffer.DataLength()]
    assert {(address - content.ctypes.data) % 16 for address in addresses} == {0}


def test_an_exports_result_has_a_report(picture, tmp_path):
    ksc.export(picture.model, tmp_path / "m.tflite").save_report(tmp_path / "export.html")
    assert "Its outputs are within" in (tmp_path / "export.html").read_text("utf-8")
