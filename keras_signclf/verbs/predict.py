"""`predict`, and `evaluate`, which is `predict` plus a report."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..core import progress
from ..core.description import Description
from ..core.errors import InputError, UnreadableFile, handle_unreadable
from ..core.parallel import batched, in_parallel, read_all
from ..core.writing import PathLike, check_output
from ..kinds.inputs import ImageInput, ModelInput
from ..kinds.registry import Source, kind_of
from ..kinds.sound.levels import is_silent
from ..reports.evaluation import Evaluation
from ..runtimes.loading import Model, resolve
from ..runtimes.running import NUM_THREADS, ExportedModel, runner
from ..sources.finding import Data, Groups, find_test_examples
from ..sources.folders import list_files

Inputs = PathLike | np.ndarray | Iterable[PathLike | np.ndarray]


@dataclass(frozen=True)
class Prediction:
    """The answer for one input.

    Attributes:
        path: The file, or None for an array.
        label: The likeliest class, or None when there is no answer.
        confidence: The probability of `label`.
        scores: The probability of each class.
        reason: Why there is no answer: "silent" or "no hand".
        error: Why the input could not be read.
    """

    path: str | None
    label: str | None = None
    confidence: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    reason: str | None = None
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def class_names(model: Model) -> list[str]:
    """The names of a model's classes, in the order of its outputs."""
    return list(resolve(model)[1].class_names)


def predict(model: Model, inputs: Inputs, *, skip_bad: bool = False) -> list[Prediction]:
    """Classifies files, folders or arrays, and returns one `Prediction` for each.

    Args:
        model: A model or its path, Keras or exported.
        inputs: One or many. Samples are in -1..1 at the model's rate, and pixels in 0..255.
        skip_bad: Gives an unreadable file a `Prediction` with `error`, in place of raising.
    """
    predictions = list(iter_predict(model, inputs))
    if not skip_bad:
        handle_unreadable(_errors(predictions), len(predictions), skip_bad)
    return predictions


def iter_predict(model: Model, inputs: Inputs) -> Iterator[Prediction]:
    """Like `predict` with `skip_bad`, but yields each answer as soon as its batch is done."""
    model, description = resolve(model)
    return _predict_sources(model, description, _sources(inputs, description.input))


def evaluate(
    model: Model,
    data: Data,
    *,
    labels: str | None = None,
    groups: Groups = None,
    skip_bad: bool = False,
    report: PathLike | None = None,
    verbose: bool = True,
) -> Evaluation:
    """Scores a model on labelled data. A file that gets no answer counts as wrong.

    `data`, `labels`, `groups` and `skip_bad` are as in `train`. `report` is an HTML page to write.
    """
    check_output(report, ".html")
    model, description = resolve(model)
    names = description.class_names
    with progress.verbosity(verbose):
        examples = find_test_examples(
            data, labels=labels, groups=groups, kind=description.input.kind, known_classes=names
        )
        predictions = []
        with progress.bar("Predicting", len(examples)) as advance:
            for prediction in _predict_sources(model, description, [e.source for e in examples]):
                predictions.append(prediction)
                advance(1)
        handle_unreadable(_errors(predictions), len(examples), skip_bad)
    read = [pair for pair in zip(examples, predictions, strict=True) if not pair[1].error]
    scores = np.array([[answer.scores.get(name, np.nan) for name in names] for _, answer in read])
    evaluation = Evaluation(names, [example for example, _ in read], scores, description.input)
    if report:
        evaluation.save_report(report)
    return evaluation


def missing_subject(description: Description, array: np.ndarray, scores: np.ndarray) -> str | None:
    """Why the model should not answer for this decoded input, if it should not."""
    if not description.abstains:
        return None
    if isinstance(description.input, ImageInput):
        return "no hand" if description.input.needs_hand and np.ptp(scores) == 0 else None
    return "silent" if is_silent(array) else None


def _errors(predictions: Iterable[Prediction]) -> list[UnreadableFile]:
    return [UnreadableFile(p.path or "An array", p.error) for p in predictions if p.error]


def _sources(inputs: Inputs, spec: ModelInput) -> list[Source]:
    if hasattr(inputs, "__array__") and np.asarray(inputs).dtype.kind in "iuf":
        array = np.asarray(inputs)
        if isinstance(spec, ImageInput):
            is_batch = array.ndim == 4 or (array.ndim == 3 and array.shape[2] > 4)
        else:  # (samples, channels) is one clip.
            is_batch = array.ndim > 1 and array.shape[1] > 8
        return list(array) if is_batch else [array]
    sources: list[Source] = []
    for item in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        if not isinstance(item, str | os.PathLike):
            sources.append(np.asarray(item))
        elif not (path := Path(item)).is_dir():
            sources.append(path)
        elif files := [file for file in list_files(path) if kind_of(file) == spec.kind]:
            sources += files
        else:
            raise InputError(f"{path} holds no {spec.kind}s, which this model takes.")
    return sources


def _predict_sources(
    model: Model, description: Description, sources: Sequence[Source]
) -> Iterator[Prediction]:
    spec, run = description.input, runner(model, description)

    def read(source: Source) -> np.ndarray:
        if isinstance(source, Path) and (kind := kind_of(source)) not in (None, spec.kind):
            raise UnreadableFile(source, f"it is a {kind}. Give this model a {spec.kind}.")
        return spec.decode(source)

    def answer(batch: list[tuple[Source, np.ndarray | UnreadableFile]]) -> list[Prediction]:
        arrays = [array for _, array in batch if isinstance(array, np.ndarray)]
        rows = iter(run(spec.stack(arrays)) if arrays else ())
        return [
            Prediction(_path(source), error=result.reason)
            if isinstance(result, UnreadableFile)
            else _prediction(description, source, result, next(rows))
            for source, result in batch
        ]

    batches = batched(zip(sources, read_all(read, sources), strict=True), spec.batch_size)
    # LiteRT runs one batch at a time.
    num_threads = 1 if isinstance(model, ExportedModel) else NUM_THREADS
    return chain.from_iterable(in_parallel(answer, batches, num_threads))


def _prediction(
    description: Description, source: Source, array: np.ndarray, row: np.ndarray
) -> Prediction:
    if reason := missing_subject(description, array, row):
        return Prediction(_path(source), reason=reason)
    scores = dict(zip(description.class_names, row.tolist(), strict=True))
    label = description.class_names[row.argmax()]
    return Prediction(_path(source), label, scores[label], scores)


def _path(source: Source) -> str | None:
    return str(source) if isinstance(source, Path) else None
