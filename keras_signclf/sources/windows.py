"""Cutting recordings into windows of a model's length."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..core.description import ModelInput
from ..core.example import Example, Recording, Stretch, digest_of, is_background
from ..core.parallel import read_all
from ..core.sampling import evenly_spaced
from ..kinds import KINDS

_WINDOWS_IN_A_CLIP = 2  # Background that is any longer is a recording.
_JITTER = 1 / 8  # Of a window: as far as `scan`'s nearest one may be from an event's middle.
_MAX_EVENT_SHOWN, _MAX_WINDOW_FILLED = 0.6, 0.75
_MIN_UNANNOTATED, _UNANNOTATED_FOR_AN_EVENT = 2000, 2


def cut_into_windows(
    examples: Sequence[Example], spec: ModelInput, classes: Collection[str]
) -> list[Example]:
    """Replaces annotated stretches, and long files of a background class, by windows.

    All of such a file is used. Of the time between annotations, an even sample is, if
    `classes` have one for it.
    """
    if not (duration := spec.sizes.get("duration")):
        return list(examples)
    random = np.random.default_rng(0)
    long_files = _long_backgrounds(examples, spec, _WINDOWS_IN_A_CLIP * duration)
    windows, unannotated = [], []
    for example in examples:
        stretch = long_files.get(example, example.source)
        if not isinstance(stretch, Stretch) or stretch.is_window:
            windows.append(example)
            continue
        cuts = list(_windows(stretch, duration, random))
        is_gap = example not in long_files and is_background(example.label)
        if is_gap and example.label not in classes:
            continue
        own = [replace(example, source=c) for c in cuts if not (is_gap and _shows_an_event(c))]
        if is_gap:
            unannotated += own
        windows += own
    limit = max(_MIN_UNANNOTATED, _UNANNOTATED_FOR_AN_EVENT * (len(windows) - len(unannotated)))
    dropped = set(unannotated) - set(evenly_spaced(unannotated, limit))
    return [example for example in windows if example not in dropped]


def _long_backgrounds(
    examples: Sequence[Example], spec: ModelInput, min_seconds: float
) -> dict[Example, Stretch]:
    def whole(example: Example) -> Stretch | None:
        seconds = KINDS[spec.kind].duration(example.source, spec)
        if seconds <= min_seconds:
            return None
        return Stretch(Recording(example.source, seconds, digest_of(example.source)), 0, seconds)

    files = [e for e in examples if is_background(e.label) and not isinstance(e.source, Stretch)]
    found = zip(files, read_all(whole, files), strict=True)
    return {example: stretch for example, stretch in found if isinstance(stretch, Stretch)}


def _windows(stretch: Stretch, duration: float, random: np.random.Generator) -> Iterator[Stretch]:
    """One window around a short stretch, with what surrounds it, or several along a long one."""
    length, recording = stretch.end - stretch.start, stretch.recording
    if length <= duration:
        reach = min(_JITTER * duration, (duration - length) / 2)
        starts = np.array([stretch.start - (duration - length) / 2 + random.uniform(-reach, reach)])
    else:
        starts = np.linspace(stretch.start, stretch.end - duration, math.ceil(length / duration))
    for start in np.clip(starts, 0, max(0, recording.duration - duration)).tolist():
        yield Stretch(recording, start, min(start + duration, recording.duration), is_window=True)


def _shows_an_event(window: Stretch) -> bool:
    duration, filled = window.end - window.start, 0.0
    for event in window.overlaps():
        overlap = min(event.end, window.end) - max(event.start, window.start)
        if overlap >= _MAX_EVENT_SHOWN * min(duration, event.end - event.start):
            return True
        filled += overlap
    return filled > _MAX_WINDOW_FILLED * duration
