"""`export`."""

import os
from pathlib import Path

from ..core import progress
from ..core.errors import InputError
from ..core.writing import PathLike, check_output, replacing
from ..exporting.checks import check_accuracy, check_outputs, probes_for
from ..exporting.conversion import FORMATS, convert
from ..layers.answer import has_answer
from ..reports.export import Export
from ..runtimes.exported import ExportedModel
from ..runtimes.loading import Model, load_model, resolve
from ..runtimes.scoring import find_test_examples, score_examples
from ..sources.finding import Data


def export(
    model: Model,
    path: PathLike,
    *,
    quantize: str | None = None,
    data: "Data | None" = None,
    labels: str | None = None,
    verbose: bool = True,
) -> Export:
    """Writes a LiteRT or ONNX file that takes float32 inputs in batches of any size.

    The file is run in its real runtime first, and is written only if it agrees with Keras.

    Args:
        model: A Keras model or the path of one. It may be any of your own with one input and one
            output. Only the export of a model from this library works with the other verbs.
        path: The file to write. Its suffix, `.tflite` or `.onnx`, chooses the format.
        quantize: "float16" or "int8", to store the weights in a half or a quarter of the space.
            "int8" also multiplies integers in large layers, which makes most models faster.
        data: Labelled data to check on, in place of synthetic probes. A file that loses more
            than one point of accuracy on it is refused.
        labels: A regular expression that finds the label in a file's name.
        verbose: Shows notes and progress on stderr.

    Returns:
        The file's `path`, its `num_bytes`, the largest `difference` from Keras's outputs and, with
        `data`, its `accuracy` beside the `keras_accuracy`.

    Raises:
        InputError: If the format's extra is not installed, if the format lacks one of the model's
            operations, or if the file fails its check.

    Examples:
        >>> ksc.export("sounds.keras", "sounds.tflite").difference < 1e-4
        True
    """
    check_output(path, *FORMATS)
    if quantize not in (None, "float16", "int8"):
        raise InputError(f'Expected `quantize` to be "float16" or "int8", got {quantize!r}.')
    FORMATS[Path(path).suffix].require()
    if isinstance(model, str | os.PathLike):
        model = load_model(model, needs_description=False)
    if isinstance(model, ExportedModel):
        raise InputError("This model is an export already. Export from its .keras file.")
    description = resolve(model)[1] if has_answer(model) or data is not None else None
    with progress.verbosity(False):
        examples = []
        if description and data is not None:
            examples = find_test_examples(data, description, labels)
        probes = probes_for(model, description, examples)
    with progress.verbosity(verbose):
        progress.note(f"Converting to {Path(path).suffix}...")
        content, run = convert(model, description, quantize, path)
        difference = check_outputs(model, run, probes, quantize, path)
        accuracies = []
        if description and examples:
            exported, original = (
                score_examples(each, description, examples, False)
                for each in (ExportedModel(description, run, str(path)), model)
            )
            check_accuracy(exported, original, quantize, path)
            accuracies = [exported.accuracy, original.accuracy]
    with replacing(path) as draft:
        draft.write_bytes(content)
    return Export(str(path), len(content), difference, *accuracies)
