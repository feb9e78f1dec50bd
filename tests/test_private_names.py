"""Each of the dependencies' private names that the library relies on still does its job."""

import inspect
import re
from pathlib import Path

import keras
import keras_tuner
import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

import keras_signclf
from keras_signclf.core import private


def test_no_other_module_reaches_into_a_dependency():
    inner = re.compile(r"tensorflow\.(python|lite\.\w)|keras\.src|keras_tuner\.(engine|src)")
    files = Path(keras_signclf.__file__).parent.rglob("*.py")
    assert [file.name for file in files if inner.search(file.read_text("utf-8"))] == ["private.py"]


def test_upstream_datasets():
    source = tf.data.Dataset.range(4)
    assert source in private.upstream_datasets(source.map(lambda x: x).cache().batch(2).prefetch(1))
    assert source not in private.upstream_datasets(source.concatenate(source))


def test_a_function_is_frozen_and_its_litert_file_can_be_changed():
    weight = tf.Variable([2.0, 3.0])
    function = tf.function(lambda x: x * weight).get_concrete_function(tf.TensorSpec((1, 2)))
    frozen = private.with_constant_weights(function)
    weight.assign([0, 0])
    np.testing.assert_array_equal(frozen(tf.ones((1, 2)))[0], [[2, 3]])
    converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen], tf.Module())
    model = private.unpack_litert(converter.convert())
    assert model.operatorCodes[0].builtinCode == private.litert_schema().BuiltinOperator.MUL
    model.subgraphs[0].tensors[model.subgraphs[0].inputs[0]].name = b"renamed"
    interpreter = Interpreter(model_content=private.pack_litert(model))
    assert interpreter.get_input_details()[0]["name"] == "renamed"


def test_a_layer_can_tell_that_keras_exports_it(tmp_path):
    answers = []

    class Asking(keras.layers.Layer):
        def call(self, x):
            answers.append(private.is_called_by_keras_export(inspect.currentframe()))
            return 2 * x

    model = keras.Sequential([keras.Input((2,)), Asking()])
    model(np.ones((1, 2)))
    assert not any(answers)
    model.export(tmp_path / "m.onnx", format="onnx", verbose=False)
    assert answers[-1]


def test_the_passes_of_tf2onnx():
    from tf2onnx.optimizer import TransposeOptimizer

    assert private.onnx_passes()["optimize_transpose"] is TransposeOptimizer


def test_where_keras_tuner_saves(tmp_path):
    saved = []

    class Oracle(private.SavesTrials, keras_tuner.oracles.RandomSearchOracle):
        def save_trial(self, trial, path):
            saved.append(path)

    class Tuner(private.base_tuner()):
        def run_trial(self, trial):
            return trial.hyperparameters.Float("x", 0, 1)

    tuner = Tuner(Oracle(max_trials=1), directory=tmp_path, project_name="search")
    tuner.search()
    assert set(saved) == {tmp_path / "search/trial_0/trial.json"}
    assert private.tuner_file(tuner).is_file()
    assert private.oracle_file(tuner.oracle).is_file()
