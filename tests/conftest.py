import dataclasses
import gc
import os
from unittest import mock

import keras
import numpy as np
import pytest
import toys as toy_families

import keras_signclf as ksc
from keras_signclf.models.encoders import weights
from keras_signclf.models.family import FAMILIES

gc.set_threshold(100_000)  # As the command does. Tracing graphs is much quicker so.


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["SIGNCLF_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Unmarked tests, and their fixtures, behave as on a machine with no network."""

    def refuse(self):
        raise weights.DownloadError(f"Cannot download {self.urls[0]}.")

    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("weights") and item.path.name != "test_downloads.py":
            patch.setattr(weights.Weights, "path", refuse)
        return (yield)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def mixed_float16():
    keras.mixed_precision.set_global_policy("mixed_float16")
    yield
    keras.mixed_precision.set_global_policy("float32")


@dataclasses.dataclass
class Trained:
    """A model and its file, with the synthetic data that it has and has not seen."""

    model: keras.Model
    path: object
    training: object
    new: object


@pytest.fixture(scope="session")
def sounds(tmp_path_factory):
    return ksc.synthetic_sounds(tmp_path_factory.mktemp("sounds"), per_class=24)


@pytest.fixture(scope="session")
def hands(tmp_path_factory):
    return ksc.synthetic_hands(tmp_path_factory.mktemp("hands"), per_class=24)


@pytest.fixture(scope="session")
def sound(sounds, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    model = ksc.train(sounds, model="audio_resnet", batch_size=16, output=folder / "m.keras")
    new = ksc.synthetic_sounds(folder / "new", per_class=6, seed=1)
    return Trained(model, folder / "m.keras", sounds, new)


@pytest.fixture(scope="session")
def picture(hands, tmp_path_factory):
    folder = tmp_path_factory.mktemp("picture")
    options = {"epochs": 50, "batch_size": 16, "image_size": 32, "output": folder / "m.keras"}
    model = ksc.train(hands, model="image_resnet", **options)
    new = ksc.synthetic_hands(folder / "new", per_class=6, seed=1)
    return Trained(model, folder / "m.keras", hands, new)


@pytest.fixture(scope="session")
def exports(sound):
    paths = {suffix: sound.path.with_suffix(suffix) for suffix in (".tflite", ".onnx")}
    for path in paths.values():
        ksc.export(sound.model, path)
    return paths


@pytest.fixture
def toys():
    """Only the toy families are registered for the length of a test."""
    with mock.patch.dict(FAMILIES, clear=True):
        toy_families.register()
        toy_families.offline.clear()
        yield toy_families
