"""A new family and a new kind need nothing but their own code and a line to register it."""

from dataclasses import dataclass
from typing import ClassVar
from unittest import mock

import keras
import numpy as np
import pytest

import keras_signclf as ksc
from keras_signclf.core.description import ModelInput
from keras_signclf.core.example import decoded_value, open_file
from keras_signclf.kinds import KINDS, register_kind
from keras_signclf.kinds.kind import Kind, Measurement, to_unit_length
from keras_signclf.models.assembly import assemble, output_layer
from keras_signclf.models.family import FAMILIES, Range, Recipe, Role, register_family


@dataclass(frozen=True)
class ReadingsInput(ModelInput):
    kind: ClassVar[str] = "reading"
    size: int

    @property
    def shape(self):
        return (self.size,)

    def decode(self, source):
        if (value := decoded_value(source)) is not None:
            return value
        with open_file(source) as file:
            return np.loadtxt(file)

    def stack(self, decoded):
        return np.array(decoded, "f")

    def fingerprint(self, decoded):
        return to_unit_length(decoded, 0)


class Readings(Kind):
    name, suffixes = "reading", frozenset({".dat"})

    def recognizes(self, source):
        return False

    def read_input(self, config):
        return ReadingsInput(**config)

    def measure(self, source):
        values = ReadingsInput(0).decode(source)
        return Measurement({"count": str(len(values))}), to_unit_length(values, 0)

    def probes(self, spec, count):
        return list(np.random.default_rng(0).normal(size=(count, spec.size)))


def readings_net(classes=6, *, dropout=0.0, learning_rate=0.05):
    inputs, optimizer = keras.Input((16,)), keras.optimizers.Adam(learning_rate)
    logits = output_layer(inputs, classes, dropout)
    return assemble(inputs, logits, classes, ReadingsInput(16), optimizer, "readings_net")


@pytest.fixture
def readings(tmp_path, random):
    for number in range(40):
        (folder := tmp_path / "data" / ("low", "high")[number % 2]).mkdir(
            parents=True, exist_ok=True
        )
        np.savetxt(folder / f"{number}.dat", random.normal(2 * (number % 2) - 1, 1, 16))
    with mock.patch.dict(KINDS), mock.patch.dict(FAMILIES):
        register_kind(Readings())
        search = {"learning_rate": Range(1e-2, 1e-1)}
        recipe, role = Recipe(num_steps=30), Role(preference=1)
        register_family(kind="reading", recipe=recipe, search=search, role=role)(readings_net)
        yield tmp_path / "data"


def test_a_new_kind_goes_through_every_verb(readings, tmp_path):
    assert ksc.inspect(readings, report=tmp_path / "data.html").classes == {"high": 20, "low": 20}
    model = ksc.train(readings, output=tmp_path / "m.keras", report=tmp_path / "training.html")
    assert model.results.validation.accuracy == 1
    ksc.export(tmp_path / "m.keras", tmp_path / "m.tflite")
    for path in (tmp_path / "m.keras", tmp_path / "m.tflite"):
        answers = ksc.predict(path, [readings / "low/0.dat", readings / "high/1.dat"])
        assert [answer.label for answer in answers] == ["low", "high"]
        assert ksc.evaluate(path, readings).num_seen == 32
    assert len(ksc.tune(readings, max_trials=2, epochs=2).results.trials) == 2


def test_a_new_family_goes_through_every_verb(toys, tmp_path):
    ksc.train(toys.data(40), model="toy_network", output=tmp_path / "m.keras")
    ksc.export(tmp_path / "m.keras", tmp_path / "m.onnx")
    pixels, labels = toys.data(10, seed=1)
    for path in (tmp_path / "m.keras", tmp_path / "m.onnx"):
        assert [answer.label for answer in ksc.predict(path, pixels)] == list(map(str, labels))


@pytest.mark.slow
def test_a_models_name_changes_nothing(sounds, tmp_path):
    def trained(name):
        keras.utils.set_random_seed(0)
        built = ksc.models.audio_resnet(3, duration=0.5)
        keras.Model(built.inputs[0], built.outputs[0], name=name).save(tmp_path / "m.keras")
        return ksc.train(sounds, model=ksc.load(tmp_path / "m.keras"), epochs=1, seed=1)

    first, second = trained("mine"), trained("sign_cnn")
    assert first.results.model == second.results.model == "audio_resnet"
    assert first.results.history == second.results.history
