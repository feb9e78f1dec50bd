"""Reading many files on all cores, in order, with few of them in memory at once."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ..errors import UnreadableFile

Item = TypeVar("Item")
Value = TypeVar("Value")
_CHUNK = 16  # Files in one task: handing over a task costs as much as reading a small file.


def read_all(
    read: Callable[[Item], Value], items: Sequence[Item]
) -> Iterator[Value | UnreadableFile]:
    """Yields `read(item)` for each item, or the error of one that is unreadable."""

    def attempt(item: Item) -> Value | UnreadableFile:
        try:
            return read(item)
        except UnreadableFile as error:
            return UnreadableFile(error.name, error.reason)  # Its traceback would hold buffers.

    if len(items) <= _CHUNK:
        yield from map(attempt, items)
        return
    num_workers = min(8, os.cpu_count() or 1)
    with ThreadPoolExecutor(num_workers) as pool:
        tasks = (
            pool.submit(list, map(attempt, items[start : start + _CHUNK]))
            for start in range(0, len(items), _CHUNK)
        )
        running = deque(itertools.islice(tasks, 2 * num_workers))
        while running:
            yield from running.popleft().result()
            running.extend(itertools.islice(tasks, 1))
