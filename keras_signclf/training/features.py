"""What the learning part of a model sees: the output of its frozen part, computed once."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import cached_property
from itertools import chain

import keras
import numpy as np
import tensorflow as tf

from ..core import progress
from ..core.parallel import batched, in_parallel
from ..kinds.inputs import ImageInput
from ..kinds.sound.levels import is_silent
from ..layers.forms import Tensor, portable
from ..models.assembly import FROZEN
from ..runtimes.running import NUM_THREADS, trace
from ..sources.decoding import Decoded
from ..sources.store import Store

_CHUNK = 128


def frozen_output(model: keras.Model) -> Tensor:
    """The tensor at which learning starts. It is the input if nothing is frozen."""
    last = next((layer for layer in model.layers if layer.name == FROZEN), None)
    if last is None:
        return model.inputs[0]
    return model.layers[model.layers.index(last) + 1].input


class Features:
    """The frozen part's output for each example of `data`, computed when first asked for."""

    def __init__(self, model: keras.Model, data: Decoded, xla: bool) -> None:
        self.data = data
        output = frozen_output(model)
        self._part = None if output is model.inputs[0] else keras.Model(model.inputs[0], output)
        self._xla = xla and not tf.distribute.has_strategy()
        self._run = self._part and trace(self._part, xla=self._xla)
        self._title = f"Features for {model.name}" if self._run else "Preparing"
        self._store = Store()
        self._places = np.full(len(data.examples), -1)

    def compute(self, indices: np.ndarray, title: str | None = None) -> None:
        missing, size = indices[self._places[indices] < 0], self.data.input.batch_size
        if not len(missing):
            return

        def rows_of(batch: list[int]) -> np.ndarray:
            # XLA would compile again for a short last batch.
            inputs = self.data.batch(np.resize(batch, size) if self._xla else batch)
            return (self._run(inputs) if self._run else inputs)[: len(batch)]

        rows = chain.from_iterable(in_parallel(rows_of, batched(missing, size), NUM_THREADS))
        # XLA's own FFT can deadlock when two threads run it.
        form = portable() if self._xla else nullcontext()
        with form, progress.bar(title or self._title, len(missing)) as advance:
            for index, row in zip(missing, rows, strict=True):
                self._places[index] = len(self._store)
                self._store.append(row)
                advance(1)

    def take(self, indices: Iterable[int]) -> np.ndarray:
        return np.array(self._store.take(self._places[index] for index in indices), np.float32)

    def chunks(self, indices: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The indices with their rows, a few at a time."""
        for part in np.split(indices, range(_CHUNK, len(indices), _CHUNK)):
            yield part, self.take(part)

    def is_empty(self, index: int) -> bool:
        """Whether the example is a silent clip, or has no hand for a hand model."""
        spec = self.data.input
        if isinstance(spec, ImageInput):
            return spec.needs_hand and not self.take([index]).any()
        return is_silent(self.data.arrays[index])

    @cached_property
    def empty(self) -> np.ndarray:
        """`is_empty` for every example."""
        everything = np.arange(len(self._places))
        self.compute(everything)
        return np.array([self.is_empty(index) for index in everything.tolist()])
