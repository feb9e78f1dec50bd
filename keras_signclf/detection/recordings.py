"""Going through recordings one by one, past any that cannot be read."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from typing import TypeVar

from ..core import progress
from ..core.errors import InputError, UnreadableFile
from ..core.example import InMemory, Source
from ..kinds.sound.files import is_live
from ..kinds.video.camera import is_camera

Value = TypeVar("Value")
_SECONDS_BETWEEN_NOTES = 10


def noting_progress(
    items: Iterable[Value], seconds: Callable[[Value], float], source: Source
) -> Iterator[Value]:
    """Passes on the parts of a recording, with a note now and then on how far it has got."""
    noted = time.monotonic()
    for item in items:
        yield item
        if time.monotonic() > noted + _SECONDS_BETWEEN_NOTES:
            noted = time.monotonic()
            progress.note(f"Scanned {timedelta(seconds=int(seconds(item)))} of {source}.")


def for_each_recording(
    sources: Sequence[Source], scan: Callable[[Source], Iterator[Value]], skip_bad: bool
) -> Iterator[Value]:
    """All that `scan` gives for each. Unless `skip_bad`, unreadable ones are raised at the end."""
    if len(sources) == 1:
        yield from scan(sources[0])
        return
    errors = []
    for number, source in enumerate(sources, 1):
        progress.note(f"Scanning {source} ({number} of {len(sources)}).")
        try:
            yield from scan(source)
        except UnreadableFile as error:
            errors.append(error)
            progress.note(f"Going on without {error}")
    if errors and (not skip_bad or len(errors) == len(sources)):
        raise InputError(
            f"Could not read {len(errors)} of the {len(sources)} recordings:\n"
            f"{progress.itemized(errors)}"
        )
    if errors:
        warnings.warn(f"Skipped unreadable recordings:\n{progress.itemized(errors)}", stacklevel=2)


def path_of(source: Source) -> str | None:
    """What an event calls its recording."""
    return (
        None
        if isinstance(source, InMemory) or is_live(source) or is_camera(source)
        else str(source)
    )
