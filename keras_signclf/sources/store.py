"""Arrays kept in memory while they are few, and in an unnamed temporary file beyond that."""

import math
import tempfile
import threading
import weakref
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import IO, Any

import numpy as np

from ..core.writing import using_temporary_folder

_MAX_BYTES_IN_MEMORY = 256 << 20


class Store:
    """A list of read-only arrays that can only grow."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MAX_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, _close, self._file)
        self._index: list[tuple[int, tuple[int, ...], np.dtype]] = []
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._index)

    def append(self, array: np.ndarray) -> None:
        with self._lock, using_temporary_folder():
            self._index.append((self._file.seek(0, 2), array.shape, array.dtype))
            self._file.write(array.tobytes())
            self._file.flush()

    def __getitem__(self, index: int) -> np.ndarray:
        offset, shape, dtype = self._index[index]
        with self._lock:
            self._file.seek(offset)
            content = self._file.read(math.prod(shape) * dtype.itemsize)
        return np.frombuffer(content, dtype).reshape(shape)

    def take(self, indices: Iterable[int]) -> list[np.ndarray]:
        return [self[index] for index in indices]

    def select(self, indices: np.ndarray) -> Sequence[np.ndarray]:
        """Like `take`, but reads each array only when it is used."""
        return _Selection(self, indices)


class _Selection(Sequence[np.ndarray]):
    def __init__(self, store: Store, indices: np.ndarray) -> None:
        self._store, self._indices = store, indices

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, position: Any) -> Any:
        return self._store[self._indices[position]]


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):  # On a full disk, closing tries the failed write once more.
        file.close()
