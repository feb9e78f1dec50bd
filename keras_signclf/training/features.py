"""What the learning part of a model sees: the output of its frozen part, computed once."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from ..core import progress
from ..core.outcome import NoAnswer
from ..core.parallel import batched, in_parallel
from ..models.parts import Parts
from ..runtimes.running import NUM_THREADS, trace
from ..sources.decoding import Decoded
from ..sources.store import Store

_ROWS_IN_A_CHUNK = 128


class Features:
    """The frozen part's output for each example of `data`, computed when first asked for."""

    def __init__(self, parts: Parts, data: Decoded) -> None:
        self.data = data
        self._frozen = parts.frozen_part()
        # XLA would be a fifth faster, but TensorFlow never frees what it has compiled.
        self._run = None if self._frozen is None else trace(self._frozen)
        self._title = f"Features for {parts.family_name}" if self._run else "Preparing"
        self._can_find_nothing = parts.can_find_nothing
        self._store = Store()
        self._places = np.full(len(data.examples), -1)
        self._missing_subjects: dict[int, NoAnswer | None] = {}

    def compute(self, indices: np.ndarray | None = None, title: str | None = None) -> None:
        """Runs the frozen part on those of `indices`, by default all, that it has not seen."""
        if indices is None:
            indices = np.arange(len(self._places))
        waiting, size = indices[self._places[indices] < 0], self.data.input.batch_size
        if not len(waiting):
            return

        def rows_of(batch: list[int]) -> np.ndarray:
            inputs = self.data.batch(batch)
            return self._run(inputs) if self._run else inputs

        rows = chain.from_iterable(in_parallel(rows_of, batched(waiting, size), NUM_THREADS))
        with progress.bar(title or self._title, len(waiting)) as advance:
            for index, row in zip(waiting, rows, strict=True):
                self._places[index] = len(self._store)
                self._store.append(row)
                found_nothing = self._can_find_nothing and not row.any()
                missing = self.data.input.missing_subject(self.data.arrays[index], found_nothing)
                self._missing_subjects[index] = missing
                advance(1)

    def take(self, indices: Iterable[int]) -> np.ndarray:
        """The rows of examples that have been computed."""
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
