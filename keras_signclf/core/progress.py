"""Notes and progress bars, all on stderr so that stdout holds only results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich import progress as bars
from rich.console import Console

_verbose = ContextVar("verbose", default=True)
_inside_bar = ContextVar("inside_bar", default=False)
_console = Console(stderr=True, markup=False, highlight=False, emoji=False)


@contextmanager
def verbosity(verbose: bool) -> Iterator[None]:
    """Silences all notes and bars within the block unless `verbose`."""
    token = _verbose.set(verbose and _verbose.get())
    try:
        yield
    finally:
        _verbose.reset(token)


def note(text: str) -> None:
    if _verbose.get():
        _console.print(text, soft_wrap=True)


def counted(number: int, noun: str) -> str:
    """Such as "1 file" or "2 classes"."""
    return f"{number} {noun}" + ("" if number == 1 else "es" if noun.endswith("s") else "s")


@contextmanager
def bar(title: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Shows a bar, unless one is showing, and yields the function that advances it."""
    if _inside_bar.get() or not _verbose.get():
        yield lambda amount: None
        return
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(bar_width=24),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=_console,
        refresh_per_second=4,
        redirect_stdout=False,
    )
    token = _inside_bar.set(True)
    try:
        with display:
            task = display.add_task(title, total=total)
            yield lambda amount: display.advance(task, amount)
    finally:
        _inside_bar.reset(token)
