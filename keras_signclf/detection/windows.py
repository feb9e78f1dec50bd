"""Sliding a model's window along a stream of samples."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Window:
    """The samples from number `start` to `end` of a stream.

    Attributes:
        with_past: Those samples, after some that came before them.
        is_last: Whether the stream ends here.
    """

    start: int
    end: int
    with_past: np.ndarray
    is_last: bool = False

    @property
    def samples(self) -> np.ndarray:
        return self.with_past[len(self.with_past) - (self.end - self.start) :]

    @property
    def is_only(self) -> bool:
        """Whether it holds the whole stream."""
        return self.is_last and not self.start

    @property
    def first_known(self) -> int:
        """The number of the first sample of `with_past`."""
        return self.end - len(self.with_past)

    def share_of(self, start: int, end: int) -> float:
        """How much of a stretch the window shows, as a share of what it has room for."""
        overlap = min(self.end, end) - max(self.start, start)
        return max(0, overlap) / max(1, min(end - start, self.end - self.start))


def sliding_windows(
    blocks: Iterable[np.ndarray], length: int, hop: int, past: int
) -> Iterator[Window]:
    """Yields each window as soon as its samples have come, and keeps only the `past` before it.

    The last window ends with the stream. One that is barely longer than `length` is one window.
    """
    held, first, end = np.zeros(0, np.float32), 0, length

    def window(start: int, end: int, is_last: bool = False) -> Window:
        return Window(start, end, held[max(0, start - past - first) : end - first], is_last)

    for block in blocks:
        outdated = max(0, end - hop - length - past - first)
        held, first = np.concatenate([held[outdated:], block]), first + outdated
        while first + len(held) > max(end, length + hop):
            yield window(end - length, end)
            end += hop
    if total := first + len(held):
        yield window(0 if end == length else total - length, total, is_last=True)
