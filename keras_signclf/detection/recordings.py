"""Going through recordings one by one, past any that cannot be read."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from typing import TypeVar

import numpy as np

from ..core import progress
from ..core.errors import InputError, UnreadableFile
from ..core.example import InMemory, Source, is_background
from ..kinds.sound.files import is_live, stream_sound
from ..kinds.sound.input import AudioInput
from ..runtimes.loading import Model, resolve
from ..runtimes.running import classifier_for, num_threads_for
from .listening import Heard, Listener

Value = TypeVar("Value")
_SECONDS_BETWEEN_NOTES = 10


def listener_for(model: Model, background: str | None = None) -> Listener:
    """Opens a model as a detector that reports neither `background` nor a class named so."""
    model, description = resolve(model)
    spec, names = description.input, description.class_names
    if not isinstance(spec, AudioInput):
        raise InputError(
            f"`scan` needs a sound model, but this one takes {spec.kind}s. Use `predict`."
        )
    if background is not None and background not in names:
        raise InputError(
            f'The model has no class "{background}". It knows: {progress.listed(names)}.'
        )
    is_hidden = np.array([name == background or is_background(name) for name in names])
    classify = classifier_for(model, description)
    return Listener(classify, description, spec, is_hidden, num_threads_for(model))


def listen_to(listener: Listener, source: Source, raw_rate: int | None = None) -> Iterator[Heard]:
    """The scored windows of one recording, with a note now and then on how far it has got."""
    rate, noted = listener.spec.sampling_rate, time.monotonic()
    for heard in listener.listen(stream_sound(source, rate, raw_rate), source, is_live(source)):
        yield heard
        if not is_live(source) and time.monotonic() > noted + _SECONDS_BETWEEN_NOTES:
            noted = time.monotonic()
            progress.note(f"Scanned {timedelta(seconds=heard.window.end // rate)} of {source}.")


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
    return None if isinstance(source, InMemory) or is_live(source) else str(source)
