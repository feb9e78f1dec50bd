"""Notes and progress bars, all on stderr so that stdout holds only results."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

from rich import progress as bars
from rich.console import Console

Item = TypeVar("Item")
_verbose = ContextVar("verbose", default=True)
_bar_console: ContextVar[Console | None] = ContextVar("bar_console", default=None)
_MAX_NAMES_LISTED = 12


@contextmanager
def verbosity(verbose: bool) -> Iterator[None]:
    """Silences all notes and bars within the block unless `verbose`."""
    token = _verbose.set(verbose and _verbose.get())
    try:
        yield
    finally:
        _verbose.reset(token)


def with_verbosity(items: Iterable[Item], verbose: bool) -> Iterator[Item]:
    """Applies `verbosity` while each item is made, and not while the caller uses it."""
    remaining = iter(items)
    while True:
        with verbosity(verbose):
            following = list(islice(remaining, 1))
        if not following:
            return
        yield following[0]


def note(text: str) -> None:
    """Prints a line on stderr, above any bar."""
    if _verbose.get():
        _console().print(text, soft_wrap=True)


def counted(number: int, noun: str) -> str:
    """Such as "1 file" or "2 classes"."""
    return f"{number} {noun}" + ("" if number == 1 else "es" if noun.endswith("s") else "s")


def listed(names: Iterable[str]) -> str:
    """Such as "a, b, c", or of many names the first few and how many more there are."""
    names = list(names)
    shown, num_others = ", ".join(names[:_MAX_NAMES_LISTED]), len(names) - _MAX_NAMES_LISTED
    return f"{shown} and {num_others} more" if num_others > 0 else shown


def itemized(items: Iterable[object]) -> str:
    """An indented line for each item."""
    return "\n".join(f"  {item}" for item in items)


@contextmanager
def bar(title: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Shows a bar, unless one is showing, and yields the function that advances it."""
    if _bar_console.get() or not _verbose.get():
        yield lambda amount: None
        return
    console = _console()
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(bar_width=24),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=console,
        refresh_per_second=4,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    token = _bar_console.set(console)
    try:
        with display:
            task = display.add_task(title, total=total)
            yield lambda amount: display.advance(task, amount)
    finally:
        _bar_console.reset(token)


def _console() -> Console:
    """Each bar has a console of its own, so that two threads can each show one."""
    return _bar_console.get() or Console(stderr=True, markup=False, highlight=False, emoji=False)
