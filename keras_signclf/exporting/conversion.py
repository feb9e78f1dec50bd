"""From a Keras model to the content of a file, and to a function that runs it."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path

import keras
import tensorflow as tf

from ..core.description import Description
from ..core.errors import InputError
from ..core.hand import NUM_HANDS, SIGHTING_SIZE
from ..core.writing import PathLike, using_temporary_folder
from ..layers.backend import portable
from ..models.parts import Parts
from ..runtimes.exported import Run
from . import litert, onnx
from .quantizing import Quantizer

FORMATS = {".tflite": litert, ".onnx": onnx}
_MAX_CAUSE_CHARACTERS = 400


def convert(
    model: keras.Model, description: Description | None, quantize: str | None, path: PathLike
) -> tuple[bytes, Run]:
    """Converts to the format that `path` names, without writing anything there."""
    target = FORMATS[Path(path).suffix]
    network = Parts(model).with_sightings() if description else model
    signature = [tf.TensorSpec((None, *model.inputs[0].shape[1:]), name="input")]

    @tf.function(input_signature=signature, autograph=False)
    def graph(inputs: tf.Tensor) -> dict[str, tf.Tensor]:
        with portable(target.skip):
            (outputs,) = keras.tree.flatten(network(inputs, training=False))
        if description is None:
            return {"output": outputs}
        if not description.gives_hands:
            return {"probabilities": outputs}
        probabilities, sightings = tf.split(outputs, [-1, NUM_HANDS * SIGHTING_SIZE], axis=1)
        return {
            "probabilities": probabilities,
            "sightings": tf.reshape(sightings, (-1, NUM_HANDS, SIGHTING_SIZE)),
        }

    quantizer = Quantizer(quantize, model) if quantize else None
    with explaining_failure(path), using_temporary_folder():
        with contextlib.redirect_stdout(io.StringIO()):
            content = target.convert(graph, description, quantizer)
        return content, target.open_function(content)


@contextlib.contextmanager
def explaining_failure(path: PathLike) -> Iterator[None]:
    """Turns a converter's or a runtime's error, which share no base class, into advice."""
    try:
        yield
    except (InputError, OSError):
        raise
    except Exception as error:
        raise InputError(
            f"Cannot export to {path}. Replace the layer that the format lacks: "
            f"{str(error).strip()[-_MAX_CAUSE_CHARACTERS:]}"
        ) from error
