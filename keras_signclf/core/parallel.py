"""Working on many inputs on all cores, in order, with few of them in memory at once."""

import contextvars
import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from .errors import UnreadableFile

Item = TypeVar("Item")
Value = TypeVar("Value")
_CHUNK = 16  # Files in one task: handing over a task costs as much as reading a small file.


def read_all(
    read: Callable[[Item], Value], items: Iterable[Item]
) -> Iterator[Value | UnreadableFile]:
    """Yields `read(item)` for each item, or the error of one that is unreadable."""

    def attempt(item: Item) -> Value | UnreadableFile:
        try:
            return read(item)
        except UnreadableFile as error:
            return UnreadableFile(error.name, error.reason)  # Its traceback would hold buffers.

    chunks = in_parallel(
        lambda chunk: list(map(attempt, chunk)), batched(items, _CHUNK), min(8, os.cpu_count() or 1)
    )
    return itertools.chain.from_iterable(chunks)


def in_parallel(
    function: Callable[[Item], Value], items: Iterable[Item], num_threads: int
) -> Iterator[Value]:
    """Like `map`. The first call runs alone, on this thread, so that it can trace a graph."""
    items = iter(items)
    yield from map(function, itertools.islice(items, 1))
    with ThreadPoolExecutor(num_threads) as pool:
        tasks = (pool.submit(contextvars.copy_context().run, function, item) for item in items)
        running = deque(itertools.islice(tasks, 2 * num_threads))
        while running:
            yield running.popleft().result()
            running.extend(itertools.islice(tasks, 1))


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """`itertools.batched`, which Python 3.11 lacks."""
    remaining = iter(items)
    return iter(lambda: list(itertools.islice(remaining, size)), [])
