"""`load` and `class_names`."""

from ..core.writing import PathLike
from ..runtimes.loading import LoadedModel, Model, load_model, resolve


def load(path: PathLike) -> LoadedModel:
    """Opens a saved model or an export. No code from the file is run.

    Args:
        path: A `.keras`, `.tflite` or `.onnx` file from this or an earlier release.

    Returns:
        For a `.keras` file, a compiled Keras model. For an export, which opens without
        TensorFlow, a function from a batch of raw inputs to (batch, classes) probabilities.
        Every verb takes either.

    Raises:
        InputError: If the file is missing, damaged, not from this library, or from a later release.

    Examples:
        >>> ksc.load("sounds.keras").output_shape
        (None, 3)
    """
    return load_model(path)


def class_names(model: Model) -> list[str]:
    """The names of a model's classes.

    Args:
        model: A model from this library, or the path of a `.keras`, `.tflite` or `.onnx` file.

    Returns:
        One name for each output, in order.

    Raises:
        InputError: If the model cannot be opened, or does not describe its classes.

    Examples:
        >>> ksc.class_names("sounds.keras")
        ['beep', 'chirp', 'knock']
    """
    _, description = resolve(model)
    return list(description.class_names)
