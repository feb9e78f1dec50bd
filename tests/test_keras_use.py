"""The layers, builders and factories inside a user's own Keras code."""

import functools
import gc
import random as python_random
import shutil
from concurrent.futures import ThreadPoolExecutor

import keras
import keras_tuner
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from making import python

import keras_signclf as ksc
from keras_signclf.runtimes.exported import litert_function, onnx_function

QUICK = {"model": "sign_cnn", "epochs": 2, "image_size": 16}


@pytest.fixture(scope="module")
def numbered(hands, tmp_path_factory):
    """The folders 1, 2 and 3."""
    folder = tmp_path_factory.mktemp("numbered")
    for number, source in enumerate(sorted(hands.iterdir()), 1):
        shutil.copytree(source, folder / str(number))
    return folder


@pytest.mark.parametrize("step", [lambda ds: ds, lambda ds: ds.map(lambda *xy: xy).prefetch(1)])
def test_a_model_from_a_count_takes_its_datasets_names(numbered, step, tmp_path):
    dataset, model = step(ksc.data.image_dataset(numbered)), ksc.models.sign_cnn(3)
    model.fit(dataset, epochs=3, verbose=0)
    model.save(tmp_path / "m.keras")
    assert ksc.class_names(tmp_path / "m.keras") == ["1", "2", "3"]
    assert ksc.evaluate(model, numbered).accuracy == pytest.approx(model.evaluate(dataset)[1])


@pytest.mark.parametrize("classes", [["3", "2", "1"], ["a", "b", "c"], 6])
def test_names_that_differ_from_the_datasets_are_refused(numbered, classes):
    dataset, model = ksc.data.image_dataset(numbered), ksc.models.sign_cnn(classes)
    for use in (model.fit, model.evaluate):
        with pytest.raises(ksc.InputError, match=r"labels for 1, 2, 3.*dataset\.class_names"):
            use(dataset.prefetch(1))


def test_a_stock_tuners_best_model_has_the_datasets_names(numbered, tmp_path):
    def tuner():
        hypermodel = ksc.tuning.HyperModel("sign_cnn", 3, image_size=16)
        return keras_tuner.RandomSearch(hypermodel, "accuracy", max_trials=2, directory=tmp_path)

    tuner().search(ksc.data.image_dataset(numbered, image_size=16), verbose=0)
    best = tuner().get_best_models(2)
    assert [ksc.class_names(model) for model in best] == [["1", "2", "3"]] * 2


def test_plain_fit_of_a_pretrained_model_agrees_with_evaluation_from_the_first_epoch(hands):
    dataset = ksc.data.image_dataset(hands, image_size=32, batch_size=24)
    model = ksc.models.image_pretrained(dataset.class_names, image_size=32, weights=None, dropout=0)
    model.fit(dataset, verbose=0)
    pixels = np.concatenate([x for x, _ in dataset])
    evaluated, in_training = model(pixels).numpy(), model(pixels, training=True).numpy()
    assert np.ptp(evaluated, axis=0).min() > 0.1
    np.testing.assert_allclose(evaluated, in_training, atol=1e-3)


@pytest.mark.parametrize("whole", [True, False])
def test_an_unfrozen_encoder_is_fine_tuned(hands, whole):
    model = ksc.models.image_pretrained(3, image_size=32, weights=None)
    encoder = model.get_layer("frozen_features")
    (model if whole else encoder.get_layer("layer4_1_conv2")).trainable = True
    before, flags = encoder.get_weights(), [weight.trainable for weight in encoder.weights]
    ksc.train(hands, model=model, epochs=1)
    changed = [
        w.path for w, b in zip(encoder.weights, before, strict=True) if (w.numpy() != b).any()
    ]
    assert len(changed) == (20 if whole else 1)
    assert all(path.endswith("kernel") for path in changed)
    assert flags == [weight.trainable for weight in encoder.weights]
    held_out = model.results.validation
    again = ksc.evaluate(model, [(example.source, example.label) for example in held_out.examples])
    np.testing.assert_allclose(held_out.probabilities, again.probabilities, atol=1e-4)


def rates_during(callbacks, hands):
    rates = []

    class Record(keras.callbacks.Callback):
        def on_train_batch_end(self, batch, logs=None):
            rates.append(float(self.model.optimizer.learning_rate))

    ksc.train(hands, callbacks=[*callbacks, Record()], batch_size=8, **QUICK | {"epochs": 3})
    return np.array(rates)


def test_the_rate_warms_up_and_then_follows_a_cosine(hands):
    shares = (np.arange(21) + 0.5) / 21
    falling = (1 + np.cos(np.pi * (shares - 0.15) / 0.85)) / 2
    expected = 9e-3 * np.where(shares < 0.15, shares / 0.15, falling)
    np.testing.assert_allclose(rates_during([], hands), expected, atol=1e-7)


@pytest.mark.parametrize("rate", [1e-3, 9e-3])
def test_the_users_schedule_rules(hands, rate):
    scheduler = keras.callbacks.LearningRateScheduler(lambda epoch: rate)
    np.testing.assert_allclose(rates_during([scheduler], hands), rate)


def test_a_callback_of_the_users_own_rules_the_rate_too(hands):
    class Halve(keras.callbacks.Callback):
        def on_epoch_begin(self, epoch, logs=None):
            self.model.optimizer.learning_rate = float(self.model.optimizer.learning_rate) / 2

    expected = np.repeat(9e-3 / np.array([2, 4, 8]), 7)
    np.testing.assert_allclose(rates_during([Halve()], hands), expected, rtol=1e-6)


@pytest.fixture(scope="module")
def own_model():
    layers = [
        keras.Input((2000,)),
        ksc.layers.LogSpectrogram(8000, 25, normalize=True, expand_dims=True),
        keras.layers.Conv2D(8, 3, activation="relu"),
        ksc.layers.LRN(2, alpha=0.1),
        keras.layers.GlobalAveragePooling2D(),
        keras.layers.Dense(4),
    ]
    return keras.Sequential(layers)


@pytest.mark.parametrize("by_keras", [False, True])
@pytest.mark.parametrize(
    ("name", "opener"), [("m.tflite", litert_function), ("m.onnx", onnx_function)]
)
def test_a_users_own_model_exports(own_model, name, opener, by_keras, tmp_path, random):
    x = random.normal(0, 0.1, (1, 2000)).astype("f")
    expected = own_model(x)
    if by_keras:
        own_model.export(tmp_path / name, "onnx" if "onnx" in name else "litert", verbose=False)
    else:
        own_model.save(tmp_path / "m.keras")
        ksc.export(tmp_path / "m.keras", tmp_path / name)
    np.testing.assert_allclose(opener((tmp_path / name).read_bytes())(x), expected, atol=1e-4)


def test_the_verbs_take_a_builders_datasets(hands):
    names = ["two", "fist", "five"]
    train_ds, val_ds = ksc.data.image_dataset(hands, validation=0.25, class_names=names)
    model = ksc.train(train_ds, validation=val_ds, model="sign_cnn", epochs=3)
    assert (ksc.class_names(model), model.results.num_examples) == (names, 54)
    accuracy, expected = model.evaluate(val_ds)[1], model.predict(val_ds)
    for data in (val_ds, val_ds.prefetch(1), val_ds.unbatch()):
        assert ksc.evaluate(model, data).accuracy == pytest.approx(accuracy)
        scores = [list(answer.scores.values()) for answer in ksc.predict(model, data)]
        np.testing.assert_allclose(scores, expected, atol=1e-5)
    assert [answer.path for answer in ksc.predict(model, train_ds)] == train_ds.file_paths
    with pytest.raises(ksc.InputError, match="repeats for ever"):
        ksc.evaluate(model, val_ds.repeat())


def test_a_dataset_at_another_rate_is_resampled(sound):
    dataset = ksc.data.audio_dataset(sound.new, duration=0.5, label_mode="categorical").cache()
    assert ksc.evaluate(sound.model, dataset).accuracy >= 0.85


def test_builders_take_what_keras_takes(hands):
    def shapes(data, **options):
        dataset = ksc.data.image_dataset(data, class_names=None, **options)
        return [tuple(spec.shape) for spec in tf.nest.flatten(dataset.element_spec)], len(dataset)

    assert shapes(hands, image_size=(24, 40), labels="inferred") == (
        [(None, 24, 40, 3), (None,)],
        3,
    )
    assert shapes(hands, batch_size=None) == ([(64, 64, 3), ()], 72)
    assert shapes(hands / "two", label_mode=None) == ([(None, 64, 64, 3)], 1)
    with pytest.raises(ksc.InputError, match="no class folders"):
        shapes(hands / "two")


@pytest.mark.parametrize("size", [32, (32, 32)])
def test_a_built_model_may_be_told_its_own_size(hands, size):
    model = ksc.models.sign_cnn(3, image_size=32)
    assert ksc.train(hands, model=model, image_size=size, epochs=1) is model
    with pytest.raises(ksc.InputError, match=r"built with image_size=\(32, 32\), not 48"):
        ksc.train(hands, model=model, image_size=48)


def my_factory(units=4, dropout=0.1):
    layers = [keras.layers.Flatten(), keras.layers.Dropout(dropout), keras.layers.Dense(units)]
    model = keras.Sequential([keras.Input((8, 8, 3)), *layers])
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return model


def test_a_hypermodel_searches_the_users_factory():
    hp = ksc.tuning.search_space(my_factory)
    assert hp.values == {"learning_rate": 1e-3, "batch_size": 32, "dropout": 0.1}
    hp.values |= {"learning_rate": 5e-3, "dropout": 0.3}
    model = ksc.tuning.HyperModel(my_factory, units=7).build(hp)
    assert (model.layers[1].rate, model.output_shape) == (0.3, (None, 7))
    assert float(model.optimizer.learning_rate) == pytest.approx(5e-3)


@pytest.mark.parametrize("by_partial", [False, True])
def test_a_hypermodels_fixed_values_are_not_searched(by_partial, random):
    fixed = {"learning_rate": 0.002, "image_size": 8, "filters": (4, 4)}
    factory = functools.partial(ksc.models.sign_cnn, **fixed) if by_partial else ksc.models.sign_cnn
    hypermodel = ksc.tuning.HyperModel(factory, 2, batch_size=5, **{} if by_partial else fixed)
    model = hypermodel.build(hp := keras_tuner.HyperParameters())
    hypermodel.fit(hp, model, random.random((20, 8, 8, 3)), np.arange(20) % 2, verbose=0)
    assert set(hp.values) == {"dropout", "third_block", "hidden_units"}
    assert int(model.optimizer.iterations) == 4
    assert float(model.optimizer.learning_rate) == pytest.approx(0.002)


def test_embed_gives_what_the_last_dense_layer_sees(picture):
    files = sorted(picture.new.glob("*/*"))
    kernel, bias = picture.model.get_layer("logits").get_weights()
    logits = ksc.embed(picture.path, files) @ kernel + bias
    names = np.array(ksc.class_names(picture.model))
    assert list(names[logits.argmax(axis=1)]) == [
        a.label for a in ksc.predict(picture.model, files)
    ]
    with pytest.raises(ksc.InputError, match=r"gone\.png"):
        ksc.embed(picture.model, [files[0], "gone.png"])


def test_embed_gives_a_pretrained_or_a_users_encoders_output(toys):
    pixels, _ = toys.data(10)
    model = ksc.train(toys.data(20), model="toy_linear")
    np.testing.assert_array_equal(ksc.embed(model, pixels), pixels[..., toys.RED].reshape(10, -1))
    for classes in (4, 5):
        own = ksc.models.classifier(my_factory(), classes)
        expected = pixels.reshape(10, -1) if classes == 4 else own.layers[1](pixels)
        np.testing.assert_allclose(ksc.embed(own, pixels), expected, rtol=1e-4, atol=1e-4)


def test_a_pandas_table_is_data(picture):
    files = sorted(picture.new.glob("*/*"))
    table = pd.DataFrame({"path": map(str, files), "label": [file.parent.name for file in files]})
    table = table.set_index(np.arange(18)[::-1])
    expected = ksc.evaluate(picture.model, picture.new).confusion
    for data in (table, (table.path, table.label)):
        np.testing.assert_array_equal(ksc.evaluate(picture.model, data).confusion, expected)
    for inputs in (table, table.path):
        assert [answer.path for answer in ksc.predict(picture.model, inputs)] == list(table.path)
    table.loc[4, "label"] = None
    with pytest.raises(ksc.InputError, match="row 4, has no label"):
        ksc.inspect(table)


def test_training_leaves_the_callers_random_numbers_alone(hands, toys):
    python_random.seed(5)
    np.random.seed(5)
    ksc.train(toys.data(20))
    ksc.tune(toys.data(20), max_trials=2)
    assert python_random.random() == python_random.Random(5).random()
    assert np.random.random() == np.random.RandomState(5).random()


def test_trainings_in_threads_give_what_each_gives_alone(hands):
    def weights(seed):
        options = QUICK | {"model": "image_resnet", "seed": seed}
        return np.concatenate([w.ravel() for w in ksc.train(hands, **options).get_weights()])

    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(weights, (1, 2)))
    for seed, actual in zip((1, 2), together, strict=True):
        np.testing.assert_allclose(actual, weights(seed), atol=1e-5)


def test_reading_pictures_changes_nothing_in_pillow(hands):
    code = """
import sys; from PIL import Image
Image.init(); before = Image.MAX_IMAGE_PIXELS, dict(Image.OPEN)
import keras_signclf as ksc; ksc.inspect(sys.argv[1])
assert before == (Image.MAX_IMAGE_PIXELS, Image.OPEN)
"""
    python("-c", code, hands)


@pytest.mark.parametrize("name", ["audio_resnet", "audio_cnn"])
def test_a_finished_training_keeps_nothing_alive(sounds, name):
    def count_after_training():
        ksc.train(sounds, model=name, epochs=1, duration=0.1, sampling_rate=8000)
        for _ in range(3):  # TensorFlow's finalizers free more for the next round.
            gc.collect()
        kinds = (tf.Graph, keras.Variable)
        return [sum(issubclass(type(thing), kind) for thing in gc.get_objects()) for kind in kinds]

    first = count_after_training()
    assert count_after_training() == first
