"""Opening and saving models."""

import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ..core.description import Description
from ..core.errors import InputError
from ..core.writing import PathLike, replacing, using_temporary_folder
from ..kinds import read_description
from .exported import Damaged, ExportedModel, open_litert, open_onnx

if TYPE_CHECKING:
    import keras

LoadedModel: TypeAlias = "keras.Model | ExportedModel"
Model: TypeAlias = "keras.Model | ExportedModel | PathLike"
"""A model from this library, an opened export, or the path of either."""

_EXPORT_OPENERS = {".tflite": open_litert, ".onnx": open_onnx}
_MAX_CAUSE_CHARACTERS = 300


def load_model(path: PathLike, *, needs_description: bool = True) -> LoadedModel:
    """Opens a Keras model or an export. No code from the file is run."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"There is no model at {path}. Check the path, or train one.")
    if path.suffix not in (".keras", *_EXPORT_OPENERS):
        raise InputError(f"Expected a model (.keras, {', '.join(_EXPORT_OPENERS)}), got {path}.")
    with _naming(path):
        if path.suffix == ".keras":
            return _open_keras(path, needs_description)
        return _EXPORT_OPENERS[path.suffix](path.read_bytes(), str(path))


def resolve(model: Model) -> tuple[LoadedModel, Description]:
    """The model itself, loaded if need be, and its description."""
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    if isinstance(model, ExportedModel):
        return model, model.description
    from ..models.parts import Parts

    return model, Parts(model).description


def save_model(model: "keras.Model", path: PathLike) -> None:
    """Saves atomically, and without the optimizer, whose state would triple the size."""
    from ..layers.classifier import Classifier

    with replacing(path) as draft:
        Classifier(model.inputs[0], model.outputs[0], name=model.name).save(draft)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        with using_temporary_folder():
            yield
    except InputError as error:
        raise InputError(f"Cannot open {path}. {error}") from error
    except Exception as error:  # Each runtime has its own errors for a damaged file.
        cause = str(error).strip().rpartition("\n")[2][:_MAX_CAUSE_CHARACTERS]
        raise InputError(
            f"Cannot open {path}: it is damaged, or not from keras_signclf ({cause}). "
            "Train or export it again."
        ) from error


def _open_keras(path: Path, needs_description: bool) -> "keras.Model":
    with zipfile.ZipFile(path) as archive:
        config = json.loads(archive.read("config.json"))
        saved_by = json.loads(archive.read("metadata.json"))["keras_version"]
        if archive.testzip():  # Keras reads the weights without their checksum.
            raise Damaged("its checksum differs")

    import keras

    from ..layers.classifier import Classifier
    from ..models.assembly import compile_for_labels, fresh_optimizer
    from ..models.parts import Parts, stored_description
    from .newer_keras import is_newer

    if description := stored_description(config):
        read_description(description)  # Keras would bury the refusal of a newer format.
    elif needs_description:
        raise InputError("It does not describe its classes. See `keras_signclf.models.classifier`.")
    if is_newer(saved_by):
        model = _open_from_newer_keras(path, config, saved_by)
    else:
        model = keras.saving.load_model(path, compile=False, safe_mode=True)
    if not description:
        return model
    model = Classifier(model.inputs[0], model.outputs[0], name=model.name)
    Parts(model).refreeze_attention()
    return compile_for_labels(model, fresh_optimizer(model))


def _open_from_newer_keras(path: Path, config: dict[str, Any], saved_by: str) -> "keras.Model":
    import keras

    from .newer_keras import without_unused_arguments

    config = without_unused_arguments(config) | {"compile_config": None}
    try:
        model = keras.saving.deserialize_keras_object(config, safe_mode=True)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"It was saved by Keras {saved_by}, and holds what {keras.version()} cannot read. "
            "Upgrade Keras."
        ) from error
    model.load_weights(path)
    return model
