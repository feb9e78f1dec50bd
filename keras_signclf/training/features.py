"""What a frozen network gives for the examples and for variations of them, computed once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import keras
import numpy as np

from ..core import progress
from ..core.outcome import NoAnswer
from ..core.parallel import batched, in_parallel
from ..models.parts import Parts
from ..runtimes.running import NUM_THREADS, trace
from ..sources.decoding import Decoded
from ..sources.store import Store

NO_EXAMPLE = -1
_ROWS_IN_A_CHUNK = 128


class Features:
    """Rows of a network's output. The first ones are the examples', computed when asked for.

    Args:
        parts: The model.
        data: The examples.
        network: By default, the model's frozen part.

    Attributes:
        origins: For each row, the example that it comes from, or `NO_EXAMPLE`.
        variations: The rows of the examples' varied copies.
        negatives: The rows of made-up inputs that are no class.
        varied_with: The background examples that those two were made with, once they are made.
    """

    def __init__(self, parts: Parts, data: Decoded, network: keras.Model | None = None) -> None:
        self.data = data
        self.origins = np.arange(len(data.examples))
        self.variations = self.negatives = self.origins[:0]
        self.varied_with: list[int] | None = None
        self._network = parts.frozen_part() if network is None else network
        # XLA would be a fifth faster, but TensorFlow never frees what it has compiled.
        self._run = None if self._network is None else trace(self._network)
        self._title = f"Features for {parts.family_name}" if self._run else "Preparing"
        self._can_find_nothing = parts.can_find_nothing
        self._store = Store()
        self._places = np.full(len(data.examples), -1)
        self._missing_subjects: dict[int, NoAnswer | None] = {}

    def compute(self, indices: np.ndarray | None = None, title: str | None = None) -> None:
        """Runs the network on those examples at `indices`, by default all, that it has not seen."""
        if indices is None:
            indices = np.arange(len(self.data.examples))
        waiting = indices[self._places[indices] < 0]
        rows = self.rows_for(waiting.tolist(), self.data.arrays.__getitem__, title or self._title)
        for index, row in zip(waiting, rows, strict=True):
            self._places[index] = len(self._store)
            self._store.append(row)
            found_nothing = self._can_find_nothing and not row.any()
            missing = self.data.input.missing_subject(self.data.arrays[index], found_nothing)
            self._missing_subjects[index] = missing

    def rows_for(
        self, items: Sequence[Any], decode: Callable[[Any], np.ndarray], title: str
    ) -> Iterator[np.ndarray]:
        """The output for `decode(item)` of each item. Nothing is kept."""

        def rows_of(batch: list[Any]) -> np.ndarray:
            inputs = self.data.input.stack(list(map(decode, batch)))
            return self._run(inputs) if self._run else inputs

        if not items:
            return
        batches = batched(items, self.data.input.batch_size)
        with progress.bar(title, len(items)) as advance:
            for row in chain.from_iterable(in_parallel(rows_of, batches, NUM_THREADS)):
                advance(1)
                yield row

    def append(self, rows: Iterable[np.ndarray], origins: np.ndarray) -> np.ndarray:
        """Keeps further rows, and returns their indices."""
        first, indices = len(self._store), len(self.origins) + np.arange(len(origins))
        for row in rows:
            self._store.append(row)
        self._places = np.concatenate([self._places, first + np.arange(len(origins))])
        self.origins = np.concatenate([self.origins, origins])
        return indices

    def variations_of(self, indices: np.ndarray) -> np.ndarray:
        """The rows of the varied copies of these examples."""
        return self.variations[np.isin(self.origins[self.variations], indices)]

    def take(self, indices: Iterable[int]) -> np.ndarray:
        """Rows that have been computed."""
        return np.array(self._store.take(self._places[index] for index in indices), np.float32)

    def chunks(self, indices: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The indices with their rows, a few at a time."""
        for part in np.split(indices, range(_ROWS_IN_A_CHUNK, len(indices), _ROWS_IN_A_CHUNK)):
            yield part, self.take(part)

    def missing_subject(self, index: int) -> NoAnswer | None:
        """Why a computed example holds nothing to classify, such as that it is silent."""
        return self._missing_subjects[index]

    def is_empty(self, indices: np.ndarray) -> np.ndarray:
        """For each computed example, whether it holds nothing to classify."""
        return np.array([self.missing_subject(index) is not None for index in indices], bool)
