"""Running a Keras model or an exported file on a batch. Only the first needs TensorFlow."""

import json
import os
import weakref
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..core.description import Description
from ..core.errors import import_extra

Run = Callable[[np.ndarray], np.ndarray]
METADATA_KEY = "signclf.json"
NUM_THREADS = 2
"""Batches to run at once in TensorFlow, where one alone leaves cores idle between operations."""


@dataclass(frozen=True)
class ExportedModel:
    """A LiteRT or ONNX file. Call it on a batch of raw inputs to get probabilities."""

    description: Description
    run: Run

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return self.run(np.asarray(inputs, np.float32))


def open_litert(path: Path) -> ExportedModel:
    runtime = import_extra("ai_edge_litert.interpreter", "litert")
    with zipfile.ZipFile(path) as attachments:
        description = Description.from_dict(json.loads(attachments.read(METADATA_KEY)))
    interpreter = runtime.Interpreter(str(path), num_threads=min(4, os.cpu_count() or 1))
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()

    def run(batch: np.ndarray) -> np.ndarray:
        interpreter.resize_tensor_input(source["index"], batch.shape)
        interpreter.allocate_tensors()
        interpreter.set_tensor(source["index"], batch)
        interpreter.invoke()
        return interpreter.get_tensor(result["index"])

    return ExportedModel(description, run)


def open_onnx(path: Path) -> ExportedModel:
    runtime = import_extra("onnxruntime", "onnx")
    # From bytes, the model cannot refer to other files.
    session = runtime.InferenceSession(path.read_bytes(), providers=["CPUExecutionProvider"])
    metadata = session.get_modelmeta().custom_metadata_map[METADATA_KEY]
    name = session.get_inputs()[0].name
    return ExportedModel(
        Description.from_dict(json.loads(metadata)),
        lambda batch: session.run(None, {name: batch})[0],
    )


_traced: weakref.WeakKeyDictionary[Any, tuple[Description, Run]] = weakref.WeakKeyDictionary()


def runner(model: Any, description: Description) -> Run:
    """The function that runs `model`. A Keras model is traced once for each description."""
    if isinstance(model, ExportedModel):
        return model
    if model not in _traced or _traced[model][0] is not description:
        _traced[model] = description, trace(model)
    # The graph refers to the model weakly. This keeps it alive for as long as it may be run.
    return lambda batch: _traced[model][1](batch)


def trace(model: Any, *, xla: bool = False) -> Run:
    """A Keras model as one graph. `Model.predict` sets up a whole pipeline on every call."""
    import keras

    reference = weakref.proxy(model)  # The cache above must not keep the model alive.

    def call(batch: Any) -> Any:
        return reference(batch, training=False)

    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        signature = [tf.TensorSpec(model.inputs[0].shape, tf.float32)]
        call = tf.function(call, input_signature=signature, jit_compile=xla, autograph=False)
    return lambda batch: np.asarray(call(np.asarray(batch, np.float32)), np.float32)
