"""LiteRT and ONNX files, opened without TensorFlow."""

import hashlib
import io
import json
import os
import threading
import zipfile
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..core.description import Description
from ..core.errors import InputError, import_extra
from ..kinds import read_description

Run = Callable[[np.ndarray], np.ndarray]
DESCRIPTION_KEY, CHECKSUM_KEY = "signclf.json", "signclf.sha256"
BLANK_CHECKSUM = "0" * 64
_MAX_LITERT_THREADS = 4


class Damaged(Exception):
    """A file's content is not what was written."""


@dataclass(frozen=True)
class ExportedModel:
    """A LiteRT or ONNX file. Call it, from any thread, on a batch of raw inputs.

    Attributes:
        description: What the model says about itself.
        run: From float32 (batch, ...) to rows of probabilities, followed by any sightings.
        name: What messages call it.
    """

    description: Description
    run: Run
    name: str

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return self.run(np.asarray(inputs, np.float32))[:, : len(self.description.class_names)]


def open_litert(content: bytes, name: str) -> ExportedModel:
    """The model in a `.tflite` file's bytes."""
    with zipfile.ZipFile(io.BytesIO(content)) as attachments:
        config = json.loads(attachments.read(DESCRIPTION_KEY))
        description = read_description(config)
        if config["format_version"] >= 3:
            end_of_model = attachments.infolist()[0].header_offset
            _verify(content[:end_of_model], attachments.read(CHECKSUM_KEY).decode())
    return ExportedModel(description, litert_function(content), name)


def open_onnx(content: bytes, name: str) -> ExportedModel:
    """The model in an `.onnx` file's bytes."""
    run, metadata = _onnx_session(content)
    config = json.loads(metadata[DESCRIPTION_KEY])
    description = read_description(config)
    if config["format_version"] >= 3:
        checksum = metadata[CHECKSUM_KEY]
        _verify(content.replace(checksum.encode(), BLANK_CHECKSUM.encode()), checksum)
    return ExportedModel(description, run, name)


def litert_function(content: bytes) -> Run:
    """Runs any LiteRT model of one input."""
    runtime = import_extra("ai_edge_litert.interpreter", "litert")
    # Given a path, it would keep the file mapped, and Windows cannot replace such a file.
    num_threads = min(_MAX_LITERT_THREADS, os.cpu_count() or 1)
    interpreter = runtime.Interpreter(model_content=content, num_threads=num_threads)
    (source,), results = interpreter.get_input_details(), interpreter.get_output_details()
    lock = threading.Lock()  # An interpreter holds one batch at a time.

    def run(batch: np.ndarray) -> np.ndarray:
        with lock:
            try:
                interpreter.resize_tensor_input(source["index"], batch.shape, strict=True)
            except (RuntimeError, ValueError) as error:
                shape = (None, *source["shape"][1:].tolist())
                raise InputError(
                    f"Expected a batch of shape {shape}, got {batch.shape}."
                ) from error
            interpreter.allocate_tensors()
            interpreter.set_tensor(source["index"], batch)
            interpreter.invoke()
            return _side_by_side([interpreter.get_tensor(each["index"]) for each in results])

    return run


def onnx_function(content: bytes) -> Run:
    """Runs any ONNX model of one input."""
    return _onnx_session(content)[0]


def _onnx_session(content: bytes) -> tuple[Run, dict[str, str]]:
    runtime = import_extra("onnxruntime", "onnx")
    # From bytes, the model cannot refer to other files.
    session = runtime.InferenceSession(content, providers=["CPUExecutionProvider"])
    name, metadata = session.get_inputs()[0].name, session.get_modelmeta().custom_metadata_map
    return lambda batch: _side_by_side(session.run(None, {name: batch})), metadata


def _side_by_side(outputs: list[np.ndarray]) -> np.ndarray:
    first, *others = outputs
    return (
        np.hstack([first, *(each.reshape(len(each), -1) for each in others)]) if others else first
    )


def _verify(content: bytes, checksum: str) -> None:
    if hashlib.sha256(content).hexdigest() != checksum:
        raise Damaged("its checksum differs")
