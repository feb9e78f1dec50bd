"""Opening and saving models."""

import json
import os
import zipfile
from pathlib import Path
from typing import Any

from ..core.description import Description
from ..core.errors import InputError
from ..core.writing import PathLike, replacing
from .running import ExportedModel, open_litert, open_onnx

Model = Any
"""A `keras.Model` from this library, an `ExportedModel`, or the path of either."""


def load(path: PathLike) -> Model:
    """Opens a `.keras` file as a `keras.Model`, or a `.tflite` or `.onnx` export.

    No code from the file is run, and an export opens without TensorFlow.
    """
    path = Path(path)
    openers = {".keras": _open_keras, ".tflite": open_litert, ".onnx": open_onnx}
    if not path.is_file():
        raise InputError(f"There is no model at {path}. Check the path, or train one.")
    if path.suffix not in openers:
        raise InputError(f"Expected a model ({', '.join(openers)}), got {path}.")
    try:
        return openers[path.suffix](path)
    except InputError as error:
        raise InputError(f"Cannot open {path}. {error}") from error
    except Exception as error:  # Each runtime has its own errors for a damaged file.
        cause = str(error).strip().rpartition("\n")[2][:300]
        raise InputError(
            f"Cannot open {path}: it is damaged, or not from keras_signclf ({cause}). "
            "Train or export it again."
        ) from error


def resolve(model: Model) -> tuple[Model, Description]:
    """The model itself, loaded if need be, and its description."""
    if isinstance(model, str | os.PathLike):
        model = load(model)
    holder = model if isinstance(model, ExportedModel) else getattr(model, "layers", [None])[-1]
    description = getattr(holder, "description", None)
    if not isinstance(description, Description):
        raise InputError(
            f"Expected a model from keras_signclf, got a {type(model).__name__} that does not "
            "describe its input and classes. Wrap it in `keras_signclf.models.classifier`."
        )
    return model, description


def save(model: Model, path: PathLike) -> None:
    """Saves atomically, and without the optimizer, whose state would triple the size."""
    import keras

    with replacing(path) as draft:
        keras.Model(model.inputs[0], model.outputs[0], name=model.name).save(draft)


def _open_keras(path: Path) -> Model:
    with zipfile.ZipFile(path) as archive:
        last_layer = json.loads(archive.read("config.json"))["config"]["layers"][-1]["config"]
    if "description" not in last_layer:
        raise InputError("It does not describe its classes. See `keras_signclf.models.classifier`.")
    Description.from_dict(last_layer["description"])  # Keras would bury a version's refusal.

    import keras

    from ..models.assembly import compile_for_labels

    model = keras.saving.load_model(path, compile=False, safe_mode=True)
    return compile_for_labels(model, "adam")
