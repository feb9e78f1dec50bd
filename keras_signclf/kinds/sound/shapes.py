"""How long a class's sounds last, and how long they pause, as measured in training."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...core.example import Annotation
from .input import AudioInput
from .levels import STEP_SECONDS, band_power, decibels, runs_of

_DEPTH_DB, _FLOOR_SHARE, _ABOVE_FLOOR_DB, _MIN_DEPTH_DB = 25, 0.1, 6, 10
_SHARE_COVERED, _ROOM = 0.9, 1.2
_SHARE_STEADY, _WINDOW_FILLED = 0.3, 0.85
_MIN_PAUSE_SECONDS = 0.1
_SHARE_OF_TIGHT_GAPS, _WINDOWS_IN_A_SOUND = 0.1, 2.5


@dataclass(frozen=True)
class EventShape:
    """What `scan` must know of a class, in order to give each of its sounds once.

    Attributes:
        longest: The seconds that one sound lasts at most, unless it is steady.
        pause: The seconds of quiet that one sound may hold.
        is_steady: Whether it may go on for longer than the model's window.
    """

    longest: float
    pause: float
    is_steady: bool


def shape_of_clips(clips: Sequence[np.ndarray], spec: AudioInput) -> EventShape:
    """From decoded clips that each hold one sound."""
    lengths, pauses = np.transpose([_length_and_pause(clip, spec.heard_rate) for clip in clips])
    fills_window = lengths / spec.slowdown >= _WINDOW_FILLED * spec.duration
    is_steady = bool(fills_window.mean() >= _SHARE_STEADY)
    longest, pause = (_ROOM * np.quantile(each, _SHARE_COVERED) for each in (lengths, pauses))
    return _rounded(
        longest / spec.slowdown, max(_MIN_PAUSE_SECONDS, pause) / spec.slowdown, is_steady
    )


def shape_of_annotations(
    by_recording: Sequence[Sequence[Annotation]], label: str, spec: AudioInput
) -> EventShape:
    """From each recording's annotations, in the order of their starts."""
    own = [event for events in by_recording for event in events if event.label == label]
    lengths = np.array([event.end - event.start for event in own])
    gaps = [
        second.start - first.end
        for events in by_recording
        for first, second in pairwise(events)
        if label in (first.label, second.label) and second.start >= first.end
    ]
    tight_gap = np.quantile(gaps, _SHARE_OF_TIGHT_GAPS) if gaps else np.inf
    pause = min(np.median(lengths), tight_gap, spec.duration) / 3
    longest = _ROOM * np.quantile(lengths, _SHARE_COVERED)
    return _rounded(longest, pause, bool(longest > _WINDOWS_IN_A_SOUND * spec.duration))


def _length_and_pause(clip: np.ndarray, rate: int) -> tuple[float, float]:
    level = decibels(band_power(clip, rate).sum(axis=1))
    above_floor = np.quantile(level, _FLOOR_SHARE) + _ABOVE_FLOOR_DB
    cut = np.clip(above_floor, level.max() - _DEPTH_DB, level.max() - _MIN_DEPTH_DB)
    runs = runs_of(level > cut, 0)
    pause = max((second[0] - first[1] for first, second in pairwise(runs)), default=0)
    return (runs[-1][1] - runs[0][0]) * STEP_SECONDS, pause * STEP_SECONDS


def _rounded(longest: float, pause: float, is_steady: bool) -> EventShape:
    return EventShape(round(float(longest), 4), round(float(pause), 4), is_steady)
