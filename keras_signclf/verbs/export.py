"""`export`: convert, run the file in its real runtime, and keep it only if it agrees."""

import contextlib
import io
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from ..core import progress
from ..core.errors import InputError
from ..core.writing import PathLike, check_output, replacing
from ..exporting import litert, onnx
from ..exporting.quantizing import Quantizer
from ..kinds.inputs import AudioInput, ModelInput
from ..layers.forms import portable
from ..reports.result import Block, Result
from ..runtimes.loading import Model, load, resolve
from ..runtimes.running import ExportedModel, runner
from ..sources import synthetic
from ..sources.decoding import decode
from ..sources.finding import Data, find_test_examples
from .predict import evaluate

_FORMATS = {".tflite": litert, ".onnx": onnx}
_FLOAT_TOLERANCE, _QUANTIZED_TOLERANCE, _MAX_ACCURACY_LOSS = 1e-4, 0.1, 0.01
_NUM_PROBES = 12


@dataclass(frozen=True, repr=False)
class Export(Result):
    """A checked file.

    Attributes:
        difference: The largest gap to Keras's probabilities on the probes.
        accuracy: Of the file on `data`, if any was given.
        keras_accuracy: Of the Keras model on the same data.
    """

    path: str
    num_bytes: int
    difference: float
    accuracy: float | None = None
    keras_accuracy: float | None = None

    def blocks(self) -> list[Block]:
        text = (
            f"Wrote {self.path} ({self.num_bytes / 1e6:.1f} MB). "
            f"Its probabilities are within {self.difference:.1g} of Keras's."
        )
        if self.accuracy is None:
            return [text]
        return [text, f"Accuracy {self.accuracy:.1%}, and {self.keras_accuracy:.1%} in Keras."]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def export(
    model: Model,
    path: PathLike,
    *,
    quantize: str | None = None,
    data: Data | None = None,
    labels: str | None = None,
    verbose: bool = True,
) -> Export:
    """Writes a `.tflite` or `.onnx` file that takes raw inputs in batches of any size.

    Args:
        model: A Keras model or its path.
        path: Its suffix chooses the format.
        quantize: "float16" or "int8", to store the weights in a half or a quarter of the space.
        data: Labelled data to check on, in place of synthetic probes. A file that loses more
            than one point of accuracy on it is refused.
        labels: As in `train`.
        verbose: Shows progress on stderr.
    """
    check_output(path, *_FORMATS)
    if quantize not in (None, "float16", "int8"):
        raise InputError(f'Expected `quantize` to be "float16" or "int8", got {quantize!r}.')
    writer = _FORMATS[Path(path).suffix]
    writer.require()
    model, description = resolve(model)
    if isinstance(model, ExportedModel):
        raise InputError("This model is an export already. Export from its .keras file.")
    spec, names = description.input, description.class_names
    with progress.verbosity(False):
        examples = []
        if data is not None:
            examples = find_test_examples(data, labels=labels, kind=spec.kind, known_classes=names)
        chosen = examples[:: 1 + len(examples) // _NUM_PROBES]
        probes = decode(chosen, spec).batch(range(len(chosen))) if chosen else _probes(spec)

    @tf.function(
        input_signature=[tf.TensorSpec((None, *spec.shape), name="input")], autograph=False
    )
    def graph(inputs: tf.Tensor) -> dict[str, tf.Tensor]:
        with portable(writer.freeze):
            return {"probabilities": model(inputs, training=False)}

    with progress.verbosity(verbose), replacing(path) as draft:
        progress.note(f"Converting {model.name}...")
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                quantizer = Quantizer(quantize, model) if quantize else None
                writer.write(graph, description, quantizer, draft)
            exported = load(draft)
            actual = np.concatenate(
                [exported(part) for part in np.split(probes, [1, 4]) if len(part)]
            )
        except OSError:
            raise
        except Exception as error:  # The converters' errors share no base class.
            raise InputError(
                f"Cannot export to {path}. Replace the layer that the format lacks: "
                f"{str(error).strip()[-400:]}"
            ) from error
        gaps = np.abs(actual - runner(model, description)(probes)).max(axis=1)
        rows = [(example.source, example.label) for example in examples]
        scores = [evaluate(each, rows).accuracy for each in (exported, model) if rows]
        _check(path, gaps, scores, len(rows), quantize)
        return Export(str(path), draft.stat().st_size, float(gaps.max()), *scores)


def _check(
    path: PathLike, gaps: np.ndarray, accuracies: list[float], num_files: int, quantize: str | None
) -> None:
    # Rounding may flip one doubtful answer, so a quantized file is held to its typical gap.
    gap, limit = (
        (np.median(gaps), _QUANTIZED_TOLERANCE) if quantize else (gaps.max(), _FLOAT_TOLERANCE)
    )
    advice = "Export with more bits." if quantize else "Try the other format."
    if not gap <= limit:
        raise InputError(
            f"Did not write {path}: its probabilities differ from Keras's by {gap:.2g}, "
            f"over the limit of {limit:g}. {advice}"
        )
    if accuracies and accuracies[1] - accuracies[0] > _MAX_ACCURACY_LOSS + 1e-9:
        if num_files * _MAX_ACCURACY_LOSS < 1:
            advice += f" Or check on more than {num_files} files: one is over a point here."
        raise InputError(
            f"Did not write {path}: accuracy fell from {accuracies[1]:.1%} to "
            f"{accuracies[0]:.1%}. {advice}"
        )


def _probes(spec: ModelInput) -> np.ndarray:
    """Synthetic inputs that exercise the whole model: a hand model sees hands in them."""
    random = np.random.default_rng(0)
    if isinstance(spec, AudioInput):
        names = np.resize(synthetic.SOUND_CLASSES, _NUM_PROBES)
        arrays = [synthetic.synthetic_sound(name, random, spec.sampling_rate) for name in names]
    else:
        names = np.resize(synthetic.HAND_CLASSES, _NUM_PROBES)
        arrays = [synthetic.synthetic_hand(name, random, 128) for name in names]
    return spec.stack([spec.decode(array) for array in arrays])
