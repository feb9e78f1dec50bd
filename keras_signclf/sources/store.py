"""Arrays kept in memory while they are few, and in an unnamed temporary file beyond that."""

import tempfile
import threading
import weakref
from collections.abc import Iterable

import numpy as np

_MAX_BYTES_IN_MEMORY = 256 << 20


class Store:
    """A list of arrays that can only grow."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MAX_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._index: list[tuple[int, tuple[int, ...], np.dtype]] = []
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._index)

    def append(self, array: np.ndarray) -> None:
        with self._lock:
            self._index.append((self._file.seek(0, 2), array.shape, array.dtype))
            self._file.write(array.tobytes())

    def __getitem__(self, index: int) -> np.ndarray:
        offset, shape, dtype = self._index[index]
        array = np.empty(shape, dtype)
        with self._lock:
            self._file.seek(offset)
            self._file.readinto(array)  # type: ignore[arg-type]
        return array

    def take(self, indices: Iterable[int]) -> list[np.ndarray]:
        return [self[index] for index in indices]
