"""Running a Keras model or an exported file, behind one call."""

import os
import weakref
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from ..core import progress
from ..core.description import Description
from ..core.errors import InputError, UnreadableFile
from ..core.example import InMemory, Source
from ..core.outcome import Outcome
from ..core.parallel import batched, in_parallel
from ..kinds import kind_of
from ..sources.decoding import decode_sources
from .exported import ExportedModel, Run
from .loading import LoadedModel

NUM_THREADS = min(max(2, (os.cpu_count() or 1) // 2), 6)
"""Batches to run at once in TensorFlow, where one alone leaves cores idle between operations.
Each takes memory of its own."""

Classified = tuple[np.ndarray, Outcome]
"""A decoded input, and what the model made of it."""

_traced: weakref.WeakKeyDictionary[Any, tuple[Description, Run, Any]] = weakref.WeakKeyDictionary()


def classifier_for(
    model: LoadedModel, description: Description
) -> Callable[[Sequence[np.ndarray]], list[Outcome]]:
    """The function that classifies a batch of decoded inputs."""
    run = runner(model, description)

    def classify(decoded: Sequence[np.ndarray]) -> list[Outcome]:
        rows = run(description.input.stack(decoded))
        # Exports before format 3 have no checksum, so their damage shows only here.
        if not np.isfinite(rows).all():
            raise InputError(
                f"The model {model.name} is damaged: its probabilities are not numbers. "
                "Train or export it again."
            )
        return [description.outcome(*pair) for pair in zip(decoded, rows, strict=True)]

    return classify


def classify_sources(
    model: LoadedModel, description: Description, sources: Sequence[Source]
) -> Iterator[Classified | UnreadableFile]:
    """Decodes and classifies on all cores, and yields the results in order."""
    spec, classify = description.input, classifier_for(model, description)

    has_warned = False

    def check(source: Source, decoded: np.ndarray) -> np.ndarray:
        nonlocal has_warned
        if not has_warned and (warning := description.missing_band(source, decoded)):
            has_warned = True
            progress.note(warning)
        return decoded

    def classify_readable(batch: list[Any]) -> list[Classified | UnreadableFile]:
        readable = [item for _, item in batch if not isinstance(item, UnreadableFile)]
        outcomes = iter(classify(readable) if readable else ())
        return [
            _explained(item, source, spec.kind)
            if isinstance(item, UnreadableFile)
            else (item, next(outcomes))
            for source, item in batch
        ]

    decoded = zip(sources, decode_sources(sources, spec, check), strict=True)
    batches = batched(decoded, spec.batch_size)
    return chain.from_iterable(in_parallel(classify_readable, batches, num_threads_for(model)))


def num_threads_for(model: LoadedModel) -> int:
    """How many batches to run at once. An export's runtime has threads of its own."""
    return 1 if isinstance(model, ExportedModel) else NUM_THREADS


def _explained(error: UnreadableFile, source: Source, wanted: str) -> UnreadableFile:
    is_array = isinstance(source, InMemory) and isinstance(source.value, np.ndarray)
    if is_array or (kind := kind_of(source, wanted)) in (None, wanted):
        return error
    return UnreadableFile(source, f"it is a {kind}. Give this model a {wanted}.")


def runner(model: LoadedModel, description: Description) -> Run:
    """The function that gives the rows that `Description.outcome` reads.

    A Keras model is traced once for each description.
    """
    if isinstance(model, ExportedModel):
        return lambda batch: model.run(np.asarray(batch, np.float32))
    if model not in _traced or _traced[model][0] is not description:
        from ..models.parts import Parts

        network = Parts(model).with_sightings()
        # A graph refers to its network weakly, and this one shares only the model's layers.
        _traced[model] = description, trace(network), None if network is model else network
    # The graph refers to the model weakly. This keeps it alive for as long as it may be run.
    return lambda batch: _traced[model][1](batch)


def trace(model: Any) -> Run:
    """A Keras model as one graph. `Model.predict` sets up a whole pipeline on every call."""
    from ..layers.backend import on_batch
    from ..models.parts import finds_hands

    reference = weakref.proxy(model)  # The cache above must not keep the model alive.
    shape = model.inputs[0].shape[1:]

    def call(inputs: Any) -> Any:
        return reference(inputs, training=False)

    # A hand finder makes batches of its own, so a copy of the input would only double its work.
    return trace_function(call if finds_hands(model) else partial(on_batch, call), shape)


def trace_function(function: Callable[..., Any], *shapes: Any) -> Callable[..., np.ndarray]:
    """A function of batches of float32 tensors, whose other axes have `shapes`, as one graph."""
    import keras

    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        signature = [tf.TensorSpec((None, *shape), tf.float32) for shape in shapes]
        function = tf.function(function, input_signature=signature, autograph=False)

    def run(*batches: np.ndarray) -> np.ndarray:
        outputs = function(*(np.asarray(batch, np.float32) for batch in batches))
        return keras.ops.convert_to_numpy(outputs).astype(np.float32, copy=False)

    return run
