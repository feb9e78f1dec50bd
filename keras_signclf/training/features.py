"""What the learning part of a model sees: the output of its frozen part, computed once."""

from collections.abc import Iterable
from functools import cached_property

import keras
import numpy as np
import tensorflow as tf

from .. import progress
from ..layers.forms import Tensor
from ..media.inputs import ImageInput
from ..media.levels import is_silent
from ..models.assembly import FROZEN
from ..runtimes import trace
from ..sources.decoding import Decoded
from ..sources.store import Store

_BATCH_SIZE = 16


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
        self._store = Store()
        self._places = np.full(len(data.examples), -1)

    def compute(self, indices: np.ndarray, title: str = "Extracting features") -> None:
        missing = indices[self._places[indices] < 0]
        if not len(missing):
            return
        with progress.bar(title if self._run else "Preparing", len(missing)) as advance:
            for start in range(0, len(missing), _BATCH_SIZE):
                batch = missing[start : start + _BATCH_SIZE]
                # XLA would compile again for a short last batch.
                rows = self.data.batch(np.resize(batch, _BATCH_SIZE) if self._xla else batch)
                for index, row in zip(batch, self._run(rows) if self._run else rows, strict=False):
                    self._places[index] = len(self._store)
                    self._store.append(row)
                advance(len(batch))

    def take(self, indices: Iterable[int]) -> np.ndarray:
        return np.array(self._store.take(self._places[index] for index in indices), np.float32)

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
