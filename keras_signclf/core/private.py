"""Every use of a dependency's private names. `tests/test_private_names.py` checks each one."""

from collections.abc import Iterator
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any


def upstream_datasets(dataset: Any) -> Iterator[Any]:
    """A `tf.data` dataset, then the one that it was made from, and so on while there is one."""
    yield dataset
    inputs = dataset._inputs()
    if len(inputs) == 1:
        yield from upstream_datasets(inputs[0])


def litert_schema() -> ModuleType:
    """The classes of a `.tflite` file's parts."""
    from tensorflow.lite.python import schema_py_generated

    return schema_py_generated


def unpack_litert(content: bytes) -> Any:
    """A `.tflite` file as objects that can be changed."""
    from tensorflow.lite.tools import flatbuffer_utils

    return flatbuffer_utils.read_model_from_bytearray(content)


def pack_litert(model: Any) -> bytes:
    """The reverse of `unpack_litert`."""
    from tensorflow.lite.tools import flatbuffer_utils

    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))


def with_constant_weights(function: Any, *, keep_branches: bool = False) -> Any:
    """A concrete TensorFlow function in which constants have replaced the variables."""
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    return convert_variables_to_constants_v2(function, lower_control_flow=not keep_branches)


def onnx_passes() -> dict[str, Any]:
    """The passes that tf2onnx runs over a converted graph, by their names."""
    from tf2onnx import optimizer

    return optimizer._optimizers


def is_called_by_keras_export(frame: FrameType | None) -> bool:
    """Whether `Model.export` is converting to ONNX or LiteRT. Keras tells layers nothing of it."""
    while frame is not None:
        if frame.f_globals.get("__name__") in ("keras.src.export.onnx", "keras.src.export.litert"):
            return True
        frame = frame.f_back
    return False


def base_tuner() -> Any:
    """KerasTuner's tuner that knows nothing of Keras models, and so writes no checkpoints."""
    from keras_tuner.engine.base_tuner import BaseTuner

    return BaseTuner


def tuner_file(tuner: Any) -> Path:
    """Where KerasTuner keeps a tuner's state."""
    return Path(tuner._get_tuner_fname())


def oracle_file(oracle: Any) -> Path:
    """Where KerasTuner keeps an oracle's state."""
    return Path(oracle._get_oracle_fname())


class SavesTrials:
    """Mixed into an oracle, this hands the writing of each trial to `save_trial`."""

    def save_trial(self, trial: Any, path: Path) -> None:
        raise NotImplementedError

    def _save_trial(self: Any, trial: Any) -> None:
        self.save_trial(trial, Path(self._get_trial_dir(trial.trial_id), "trial.json"))
