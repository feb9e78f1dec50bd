"""These also run on JAX and PyTorch: see `test_backends.py`."""

from unittest import mock

import keras
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from keras import ops
from making import python, tone
from scipy import ndimage, signal, stats
from scipy.spatial.distance import pdist

from keras_signclf.layers import LRN, LogSpectrogram, Normalize255, single_rows
from keras_signclf.layers.backend import portable
from keras_signclf.layers.bone_angles import AppendBoneAngles
from keras_signclf.layers.palms import PALM_SIZE, two_likeliest
from keras_signclf.layers.sound_features import AsPicture, CenterInTime, Rhythm
from keras_signclf.layers.standardize import Standardize
from keras_signclf.layers.views import crop
from keras_signclf.layers.yamnet_spectrogram import YamnetSpectrogram
from keras_signclf.runtimes.running import trace

on_tensorflow = pytest.mark.skipif(
    keras.backend.backend() != "tensorflow", reason="about its graphs"
)
CASES = [
    (LogSpectrogram(8000, 25, 7, num_mel_bins=12, normalize=True, expand_dims=True), (900,)),
    (LogSpectrogram(), (3000,)),
    (YamnetSpectrogram(11025), (900,)),
    (Normalize255(), (4, 5, 3)),
    (LRN(2, 1.5, 0.1, 0.6), (4, 5, 7)),
]


def run(layer, x):
    return ops.convert_to_numpy(layer(x))


def gradient_of(function, x):
    """Of the sum of `function(x)`, on the back end in use."""
    if keras.backend.backend() == "jax":
        import jax

        return np.asarray(jax.grad(lambda x: function(x).sum())(x))
    if keras.backend.backend() == "torch":
        import torch

        function(tensor := torch.tensor(x, requires_grad=True)).sum().backward()
        return tensor.grad.numpy()
    return tf.function(lambda x: tf.gradients(function(x), x)[0])(x).numpy()


def scipy_level(samples, rate, window_ms, step_ms):
    size, step = round(window_ms * rate / 1e3), round(step_ms * rate / 1e3)
    power = signal.spectrogram(samples.astype("d"), rate, "hann", size, size - step, detrend=False)
    return np.log(power[2] + 1e-10).swapaxes(1, 2)


@pytest.mark.parametrize(("layer", "shape"), CASES)
def test_contract(layer, shape, random):
    x = random.random((3, *shape), "f")
    expected = run(layer, x)
    assert layer(keras.Input(shape)).shape == (None, *expected.shape[1:])
    np.testing.assert_array_equal(run(type(layer).from_config(layer.get_config()), x), expected)
    with portable():
        np.testing.assert_allclose(run(layer, x), expected, atol=2e-3)


def test_layers_load_in_a_new_process(tmp_path, random):
    inputs = [keras.Input(shape) for _, shape in CASES]
    model = keras.Model(inputs, [layer(x) for (layer, _), x in zip(CASES, inputs, strict=True)])
    batch = [random.random((2, *shape), "f") for _, shape in CASES]
    model.save(tmp_path / "m.keras")
    np.savez(tmp_path / "x.npz", *batch)
    code = (
        "import keras_signclf, keras, numpy as np\n"
        "outputs = keras.saving.load_model('m.keras')(list(np.load('x.npz').values()))\n"
        "np.savez('y', *map(keras.ops.convert_to_numpy, outputs))"
    )
    python("-c", code, cwd=tmp_path)
    for actual, expected in zip(np.load(tmp_path / "y.npz").values(), model(batch), strict=True):
        np.testing.assert_allclose(actual, ops.convert_to_numpy(expected), atol=1e-6)


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(st.integers(4000, 48000), st.floats(5, 50), st.floats(2, 60))
def test_spectrogram_matches_scipy(rate, window_ms, step_ms):
    x = np.random.default_rng(0).normal(0, 0.1, (2, rate // 4)).astype("f")
    actual = run(LogSpectrogram(rate, window_ms, step_ms), x)
    np.testing.assert_allclose(actual, scipy_level(x, rate, window_ms, step_ms), atol=2e-3)


def test_the_spectrograms_gradient_matches_a_finite_difference(random):
    layer, (x, direction) = LogSpectrogram(8000, eps=1e-5), random.normal(size=(2, 1, 400))
    gradient = gradient_of(layer, x.astype("f"))
    low, high = (scipy_level(x + h * direction, 8000, 20, 10) for h in (-1e-6, 1e-6))
    expected = np.log((np.exp(high) + 1e-5) / (np.exp(low) + 1e-5)).sum() / 2e-6
    assert np.sum(gradient * direction) == pytest.approx(expected, rel=1e-3)


@on_tensorflow
def test_several_layers_at_once_do_not_deadlock():
    code = """
import faulthandler, keras, numpy as np, keras_signclf as ksc
faulthandler.dump_traceback_later(120, exit=True)
x = keras.Input((30000,))
branches = [ksc.layers.LRN()(ksc.layers.LogSpectrogram(window_ms=ms)(x)) for ms in (8, 16, 20, 30)]
keras.Model(x, branches).predict(np.ones((320, 30000), "f"), verbose=0)
"""
    python("-c", code)


@on_tensorflow
def test_a_new_length_compiles_nothing():
    layer = LogSpectrogram(16000)
    any_length = tf.function(layer, input_signature=[tf.TensorSpec((None, None))])
    fixed = tf.function(layer, input_signature=[tf.TensorSpec((None, 4000))])

    def uses_xla(function):
        return "_XlaMustCompile" in str(function.get_concrete_function().graph.as_graph_def())

    assert (uses_xla(any_length), uses_xla(fixed)) == (False, True)
    x = tone(seconds=0.25)[None]
    for function in (any_length, fixed):
        np.testing.assert_allclose(function(x), run(layer, x), atol=2e-2)
    with mock.patch.object(tf, "function", side_effect=AssertionError):
        LRN()(layer(tone(seconds=0.37)[None]))


def test_max_frequency_keeps_the_bins_up_to_it(random):
    x = random.normal(0, 0.1, (2, 2000)).astype("f")
    expected = scipy_level(x, 16000, 20, 10)[..., : 3000 // 50 + 1]
    np.testing.assert_allclose(
        run(LogSpectrogram(16000, max_frequency=3000), x), expected, atol=2e-3
    )


@pytest.mark.parametrize(
    "options", [{"num_mel_bins": 200}, {"num_mel_bins": 40, "max_frequency": 16000}]
)
def test_mel_bands_that_hold_nothing_are_refused(options):
    with pytest.raises(ValueError, match="mel bands hold none"):
        LogSpectrogram(16000, **options)


@pytest.mark.parametrize(
    ("options", "width"), [({"num_mel_bins": 200}, 200), ({"max_frequency": 3000}, 161)]
)
def test_a_layer_from_format_2_keeps_its_output(options, width):
    layer = LogSpectrogram.from_config({"sampling_rate": 16000, **options})
    assert run(layer, tone()[None]).shape[2] == width


def test_standardize_keeps_the_statistics_of_all_that_it_has_seen(random):
    layer, x = Standardize(epsilon=0), random.normal(5, 0.01, (70, 4)).astype("f")
    for batch in np.split(x, [32, 33]):
        in_training = ops.convert_to_numpy(layer(batch, training=True))
    np.testing.assert_allclose(run(layer, x), stats.zscore(x.astype("d")), atol=1e-3)
    np.testing.assert_allclose(in_training, run(layer, batch), atol=1e-6)


def test_a_tone_peaks_in_its_mel_band():
    # 1 kHz is 15 on Slaney's scale, and 8 kHz is 45.25.
    level = run(LogSpectrogram(16000, 64, num_mel_bins=40), tone(1000)[None])
    assert level[0, 0].argmax() == round(15 / 45.25 * 41) - 1


def test_a_clip_does_not_depend_on_its_batch():
    layer, quiet = LogSpectrogram(16000, normalize=True), 1e-3 * tone()
    together = run(layer, np.stack([quiet, tone(900), 0 * quiet]))
    np.testing.assert_allclose(together[0], run(layer, quiet[None])[0], atol=1e-5)
    assert (together[0].min(), together[0].max()) == (0, pytest.approx(1))
    assert not together[2].any()


def test_mixed_precision_stays_close(mixed_float16):
    x = np.stack([2 * tone(), 0 * tone()])
    actual = run(LogSpectrogram(16000), x)
    assert actual.dtype == np.float16
    np.testing.assert_allclose(actual, run(LogSpectrogram(16000, dtype="float32"), x), atol=0.02)
    large = np.full((1, 2, 2, 8), 500, "f")
    np.testing.assert_allclose(run(LRN(), large), run(LRN(dtype="float32"), large), rtol=2e-3)


def test_a_clip_shorter_than_a_window_is_refused():
    with pytest.raises(ValueError, match="600 samples"):
        LogSpectrogram()(np.zeros((1, 100), "f"))


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_normalize_255(dtype):
    np.testing.assert_allclose(run(Normalize255(), np.array([[0, 51, 255]], dtype)), [[0, 0.2, 1]])


@pytest.mark.parametrize(
    "options", [(5, 2.0, 1e-3, 0.75), (2, 1.0, 0.3, 0.5), (20, 2.5, 0.1, 0.75)]
)
def test_lrn_matches_tensorflow_in_values_and_gradients(options, random):
    x, weights = random.normal(0, 3, (2, 2, 3, 4, 16)).astype("f")

    def gradient(function):
        with tf.GradientTape() as tape:
            tape.watch(variable := tf.constant(x))
            total = tf.reduce_sum(function(variable) * weights)
        return tape.gradient(total, variable)

    def original(x):
        return tf.nn.local_response_normalization(x, *options)

    layer = LRN(*options)
    np.testing.assert_allclose(run(layer, x), original(x), atol=1e-4)
    in_graph = trace(keras.Sequential([keras.Input(x.shape[1:]), layer]))
    np.testing.assert_allclose(in_graph(x), original(x), atol=1e-4)
    actual = gradient_of(lambda x: layer(x) * ops.convert_to_tensor(weights), x)
    np.testing.assert_allclose(actual, gradient(original), atol=1e-4)


def test_yamnets_bands_do_not_depend_on_the_rate():
    low, high = (run(YamnetSpectrogram(rate), tone(1000, rate)[None]) for rate in (8000, 48000))
    np.testing.assert_allclose(np.exp(low), np.exp(high), atol=0.02)


def test_centring_forgets_where_a_sound_began(random):
    level = np.full((2, 50, 4), -20, "f")
    level[0, :9] = level[1, 38:47] = random.normal(size=(9, 4))
    first, second = run(CenterInTime(), level)
    np.testing.assert_array_equal(first, second)
    assert first[25].min() > -20


def test_rhythm_peaks_at_the_rate_of_pulses():
    level = np.tile(np.sin(2 * np.pi * 12 * np.arange(200) / 100)[None, :, None], 8).astype("f")
    strongest = run(Rhythm(), level)[0, -Rhythm.NUM_RATES :].argmax()
    assert np.geomspace(1, 45, Rhythm.NUM_RATES)[strongest] == pytest.approx(12, rel=0.05)


def test_a_level_is_drawn_with_time_across_and_its_peak_white():
    level = np.full((1, 6, 4), 3 - np.log(1e4), "f")  # 40 dB below the peak.
    level[0, 3:, :2] = 3
    picture = run(AsPicture(80), level)
    assert picture.shape == (1, 8, 12, 3)
    np.testing.assert_allclose(
        picture[0, [0, 0, 7], [11, 0, 11]].T, [[255, 127.5, 127.5]] * 3, 1e-5
    )


def test_bone_angles_match_those_between_the_points(random):
    hands = random.normal(size=(2, 21, 3))
    features = np.concatenate([np.ones(1152), *map(pdist, hands), np.ones(3)])
    fingers = np.column_stack([np.zeros(5, int), np.arange(1, 21).reshape(5, 4)])
    bones = np.diff(hands[:, fingers], axis=2).reshape(2, 20, 3)
    expected = np.concatenate([features, *(1 - pdist(each, "cosine") for each in bones)])
    actual = run(AppendBoneAngles(), np.array([features, 0 * features], "f"))
    np.testing.assert_allclose(actual[0], expected, atol=1e-4)
    assert not actual[1].any()


def test_a_turned_crop_matches_scipy(random):
    images, views = random.random((2, 9, 9, 1), "f"), random.uniform(-0.5, 1, (2, 3, 2)).astype("f")
    actual = ops.convert_to_numpy(crop(*map(ops.convert_to_tensor, (images, views)), 6))
    down, across = (np.mgrid[:6, :6, :1][:2] + 0.5) / 6 - 0.5
    for image, (center, right, below), result in zip(images, views, actual, strict=True):
        x, y = ((center + across * right + down * below) * 9 - 0.5).transpose(2, 0, 1)
        expected = ndimage.map_coordinates(image[..., 0], [y, x], order=1, mode="nearest")
        np.testing.assert_allclose(result[..., 0], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("looks_past", "wrist_y", "expected"), [(True, 0.4, 3), (True, 0.6, 1), (False, 0.4, 1)]
)
def test_beside_a_hanging_palm_parts_of_hands_are_passed_over(looks_past, wrist_y, expected):
    palms = np.zeros((1, 4, PALM_SIZE), "f")
    # The logit, centre and sides of a palm, of its own fingers, of a speck and of another palm.
    palms[0, :, :5] = [
        (3, 0.2, 0.5, 0.2, 0.2),
        (2, 0.2, 0.65, 0.2, 0.2),
        (1, 0.8, 0.3, 0.05, 0.05),
        (0, 0.8, 0.5, 0.18, 0.18),
    ]
    palms[0, :, 6], palms[0, :, 10] = wrist_y, 0.5
    found = run(lambda x: two_likeliest(ops.convert_to_tensor(x), looks_past), palms)
    np.testing.assert_allclose(found, palms[:, [0, expected]])


@on_tensorflow
@pytest.mark.parametrize(("is_slow", "expected"), [(True, [2, 2, 3]), (False, [1, 2, 3])])
@pytest.mark.parametrize("shape", [(1,), (1, 1, 1, 3)], ids=["vector", "video"])
def test_one_row_runs_beside_a_copy_only_where_that_is_quicker(
    is_slow, expected, shape, monkeypatch
):
    monkeypatch.setattr(single_rows, "is_one_row_slow", lambda: is_slow)

    class AddBatchSize(keras.Layer):
        def call(self, x):
            return x + keras.ops.cast(keras.ops.shape(x)[0], "float32")

    model = keras.Sequential([keras.Input(shape), AddBatchSize()])
    run = trace(model)
    for count, size in enumerate(expected, 1):
        rows = np.stack([np.full(shape, 10.0 * number) for number in range(count)])
        np.testing.assert_array_equal(run(rows), rows + size)
