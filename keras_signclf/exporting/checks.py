"""Whether an exported file agrees with its Keras model."""

from collections.abc import Sequence

import keras
import numpy as np

from ..core.description import Description
from ..core.errors import InputError
from ..core.example import Example, InMemory
from ..core.sampling import evenly_spaced
from ..core.writing import PathLike
from ..kinds import KINDS
from ..layers.answer import has_answer
from ..reports.evaluation import Evaluation
from ..runtimes.exported import Run
from ..runtimes.running import trace
from ..sources.decoding import decode
from .conversion import explaining_failure

_FLOAT_TOLERANCE, _QUANTIZED_TOLERANCE, _MAX_ACCURACY_LOSS = 1e-4, 0.1, 0.01
# For a user's own outputs, as a share of the largest. A log spectrogram's faint bins differ most.
_RELATIVE_TOLERANCE = 2e-3
_NUM_PROBES = 12
_BATCH_ENDS = (1, 3, 6, 9)  # Batches of three sizes, all small: one video is many frames.
_FREE_LENGTH, _FREE_SIDE = 16000, 96


def probes_for(
    model: keras.Model, description: Description | None, examples: Sequence[Example]
) -> np.ndarray:
    """A batch to compare on: some of `examples`, or else synthetic inputs."""
    if description is None:
        return _noise_for(model)
    spec = description.input
    if chosen := evenly_spaced(examples, _NUM_PROBES):
        return decode(chosen, spec).batch(range(len(chosen))).astype(np.float32)
    arrays = KINDS[spec.kind].probes(spec, _NUM_PROBES)
    return spec.stack([spec.decode(InMemory(array)) for array in arrays]).astype(np.float32)


def check_outputs(
    model: keras.Model, run: Run, probes: np.ndarray, quantize: str | None, path: PathLike
) -> float:
    """The largest gap between the file's and Keras's outputs, if it is small enough."""
    batches = [batch for batch in np.split(probes, _BATCH_ENDS) if len(batch)]
    with explaining_failure(path):
        actual = np.concatenate(list(map(run, batches)))
    expected = np.concatenate(list(map(trace(model), batches)))
    actual = actual[..., : expected.shape[-1]]  # A hand model's sightings follow.
    gaps = np.abs(actual - expected).reshape(len(probes), -1).max(axis=1)
    scale = max(1.0, float(np.abs(expected).max()))
    if quantize:  # Rounding may flip one doubtful answer, so this is held to its typical gap.
        gap, limit = np.median(gaps), _QUANTIZED_TOLERANCE * scale
    else:
        gap, limit = (
            gaps.max(),
            _FLOAT_TOLERANCE if has_answer(model) else _RELATIVE_TOLERANCE * scale,
        )
    if not gap <= limit:
        raise InputError(
            f"Did not write {path}: its outputs differ from Keras's by {gap:.2g}, "
            f"over the limit of {limit:.2g}. {_advice(quantize)}"
        )
    return float(gaps.max())


def check_accuracy(
    exported: Evaluation, original: Evaluation, quantize: str | None, path: PathLike
) -> None:
    """Refuses a file that loses more than a point, to other classes or to "unknown"."""
    advice, num_files = _advice(quantize), len(original.examples)
    if num_files * _MAX_ACCURACY_LOSS < 1:
        advice += f" Or check on more than {num_files} files: one is over a point here."
    for name, before, after in (
        ("accuracy", original.accuracy, exported.accuracy),
        (
            "the share right and kept",
            original.accepted_accuracy,
            exported.accepted_accuracy,
        ),
    ):
        if before - after > _MAX_ACCURACY_LOSS + 1e-9:
            raise InputError(
                f"Did not write {path}: {name} fell from {before:.1%} to {after:.1%}. {advice}"
            )


def _advice(quantize: str | None) -> str:
    return "Export with more bits." if quantize else "Try the other format."


def _noise_for(model: keras.Model) -> np.ndarray:
    inputs, outputs = getattr(model, "inputs", None), getattr(model, "outputs", None)
    if len(inputs or ()) != 1 or len(outputs or ()) != 1:
        raise InputError("Expected a Keras model with one `keras.Input` and one output.")
    shape = model.inputs[0].shape[1:]
    free = _FREE_LENGTH if len(shape) == 1 else _FREE_SIDE
    return np.random.default_rng(0).random((_NUM_PROBES, *(n or free for n in shape)), np.float32)
