"""Work on other threads: many inputs in order on all cores, and calls that may never return."""

import contextvars
import itertools
import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from .errors import UnreadableFile

Item = TypeVar("Item")
Value = TypeVar("Value")
_FILES_IN_A_TASK = 16  # Handing over a task costs as much as reading a small file.
_MAX_READERS = 8
_ITEMS_AHEAD = 16
_POLL_SECONDS = 0.1  # On Windows, Ctrl-C does not interrupt a wait.


def read_all(
    read: Callable[[Item], Value], items: Iterable[Item]
) -> Iterator[Value | UnreadableFile]:
    """Yields `read(item)` for each item, or the error of one that is unreadable."""

    def attempt(item: Item) -> Value | UnreadableFile:
        try:
            return read(item)
        except UnreadableFile as error:
            return UnreadableFile(error.name, error.reason)  # Its traceback would hold buffers.

    def attempt_all(task: list[Item]) -> list[Value | UnreadableFile]:
        return [attempt(item) for item in task]

    num_threads = min(_MAX_READERS, os.cpu_count() or 1)
    results = in_parallel(attempt_all, batched(items, _FILES_IN_A_TASK), num_threads)
    return itertools.chain.from_iterable(results)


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


def in_background(items: Iterable[Item]) -> Iterator[Item]:
    """Draws `items` on a thread that may block for ever, while the caller stays interruptible."""
    handed_over: queue.Queue[Any] = queue.Queue(_ITEMS_AHEAD)
    abandoned, end = threading.Event(), object()

    def draw() -> None:
        try:
            for item in items:
                handed_over.put(item)
                if abandoned.is_set():
                    return
            handed_over.put(end)
        except Exception as error:
            handed_over.put(error)

    _start_daemon(draw)
    try:
        while (item := _wait_for(handed_over)) is not end:
            yield item
    finally:
        abandoned.set()
        while not handed_over.empty():  # Wakes the thread, if it waits for room.
            handed_over.get()


def within_seconds(seconds: float, function: Callable[[], Value]) -> Value:
    """Returns what `function` does, or leaves it behind and raises `TimeoutError`."""
    handed_over: queue.Queue[Any] = queue.Queue()

    def call() -> None:
        try:
            handed_over.put(function())
        except Exception as error:
            handed_over.put(error)

    _start_daemon(call)
    return _wait_for(handed_over, round(seconds / _POLL_SECONDS))


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """`itertools.batched`, which Python has only from 3.12."""
    remaining = iter(items)
    return iter(lambda: list(itertools.islice(remaining, size)), [])


def _start_daemon(function: Callable[[], None]) -> None:
    threading.Thread(target=contextvars.copy_context().run, args=(function,), daemon=True).start()


def _wait_for(handed_over: "queue.Queue[Any]", max_polls: int | None = None) -> Any:
    for _ in itertools.islice(itertools.count(), max_polls):
        try:
            item = handed_over.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            continue
        if isinstance(item, Exception):
            raise item
        return item
    raise TimeoutError
