import inspect

import keras
import numpy as np
import pytest

import keras_signclf as ksc
from keras_signclf.layers.adam import Adam
from keras_signclf.models.family import FAMILIES


def test_every_factory_is_a_family_in_a_file_of_its_name():
    assert all(each.build.__module__.endswith(f".{name}") for name, each in FAMILIES.items())
    assert {*FAMILIES, "classifier"} == set(ksc.models.__all__)


@pytest.mark.parametrize("name", FAMILIES)
def test_contract(name, tmp_path, random):
    is_pretrained = "weights" in inspect.signature(FAMILIES[name].build).parameters
    options = {"weights": None} if is_pretrained else {}
    if name == "hand_motion":
        options |= {"num_frames": 3, "image_size": 64}
    if name == "audio_cnn":
        options["duration"] = 0.1
    model = getattr(ksc.models, name)(["x", "y", "z"], **options)
    x = random.random((2, *model.input_shape[1:]), "f") * (1 if "audio" in name else 255)
    assert np.isfinite(model.train_on_batch(x, np.array([0, 2]))).all()
    np.testing.assert_allclose(np.sum(model(x), axis=1), 1, atol=1e-5)
    assert not model.layers[-1].weights
    model.save(tmp_path / "m.keras")
    loaded = ksc.load(tmp_path / "m.keras")
    assert len(loaded.trainable_weights) == len(model.trainable_weights)
    assert ksc.class_names(loaded) == ["x", "y", "z"]
    for saved, restored in zip(model.get_weights(), loaded.get_weights(), strict=True):
        np.testing.assert_array_equal(saved, restored)
    np.testing.assert_allclose(loaded(x), model(x), atol=1e-6)


def test_a_narrow_resnet_trains(random):
    model, x = ksc.models.image_resnet(width=8), random.random((32, 64, 64, 3), "f")
    assert np.isfinite([model.train_on_batch(x, np.arange(32) % 6) for _ in range(5)]).all()


def test_our_adam_takes_the_steps_of_keras(random):
    x, weights = random.normal(size=(4, 1000)).astype("f"), []
    for optimizer in (Adam(), keras.optimizers.Adam()):
        model = keras.Sequential([keras.layers.Dense(1000, kernel_initializer="identity")])
        model.compile(optimizer, "mse")
        model.fit(x, x + 1, epochs=3, shuffle=False, verbose=0)
        weights.append(model.get_weights()[0])
    np.testing.assert_allclose(*weights, atol=1e-5)
    assert np.abs(weights[0] - np.eye(1000)).mean() > 1e-3


def test_reference_options():
    # The two convolutions have 920 weights, and give 64 values.
    assert ksc.models.sign_cnn(hidden_units=16).count_params() == 920 + 65 * 16 + 17 * 6
    assert ksc.models.sign_cnn(third_block=True).count_params() == 920 + 65 * 32 + 33 * 6
    kinds = [type(layer).__name__ for layer in ksc.models.sign_mlp(dropout=0.2).layers]
    assert kinds[3:7] == ["Dense", "Dropout", "Dense", "Dense"]
    tutorial = ksc.models.audio_cnn(sampling_rate=20000, duration=1.5, window_ms=30, step_ms=15)
    assert tutorial.layers[2].output.shape == (None, 301, 99, 1)
    biases = [layer.bias for layer in tutorial.layers if isinstance(layer, ksc.layers.LRN)]
    assert biases == [2.5, 2, 2]


@pytest.mark.parametrize("activation", [None, "softmax"])
def test_classifier_keeps_a_networks_own_answers(activation, random):
    layers = [keras.Input((8, 10, 3)), keras.layers.Flatten(), keras.layers.Dense(3, activation)]
    network, x = keras.Sequential(layers), random.random((2, 8, 10, 3), "f")
    expected = network(x) if activation else keras.ops.softmax(network(x))
    np.testing.assert_allclose(ksc.models.classifier(network, 3)(x), expected, atol=1e-5)


@pytest.mark.parametrize("classes", [1, ["a", "a"], "ab"])
def test_bad_classes(classes):
    with pytest.raises(ksc.InputError, match="2 or more classes"):
        ksc.models.sign_cnn(classes)
