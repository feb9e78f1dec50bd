"""Joining the windows that hold one sound into one event.

The model decides whether there is an event, and which. Loudness only places it within the windows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..core.example import Source
from ..kinds.sound.shapes import EventShape
from ..reports.event import Event
from .listening import Heard, Listener
from .locating import Levels
from .recordings import path_of

_HOLD_ODDS = 0.3  # Of the threshold's: a window above these carries an event on.
_SHARE_SHOWN, _SHARE_LEFT = 0.5, 0.3
_SETTLING_SECONDS = 0.04
_MIN_LULL_SECONDS, _LIVE_LULL_SECONDS = 1, 0.3  # Within one steady sound.
_WINDOWS_IN_A_BED = 3
_TAIL_DB = 6
_SURE, _SMOOTH_DIP_DB, _ROUGH_DIP_DB = 0.85, 4, 8
_CLIP_MARGIN = 0.1  # Of a window.
_DEFAULT_THRESHOLD, _DEFAULT_PAUSE_SECONDS = 0.5, 0.2


@dataclass
class Detection:
    """An event from sample `start` to `end`, with the number of its class and its own samples."""

    start: int
    end: int
    label: int
    confidence: float
    clip: np.ndarray

    def as_event(self, listener: Listener, source: Source) -> Event:
        """In seconds, and with its class's name."""
        start, end = (round(at / listener.spec.sampling_rate, 4) for at in (self.start, self.end))
        label = listener.description.class_names[self.label]
        return Event(start, end, label, self.confidence, path_of(source))


@dataclass
class _Candidate:
    """Neighbouring windows that hold one sound, which is `is_complete` once its end is known."""

    windows: list[Heard] = field(default_factory=list)
    start: int = 0
    end: int = 0
    is_complete: bool = False
    clip: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))
    floor: np.ndarray | None = None
    cut: float = 0.0

    @property
    def confidence(self) -> float:
        return max(heard.confidence for heard in self.windows)


@dataclass
class _Steady:
    """A sound that may go on, and the `floor` and `cut` by which its end is found."""

    detection: Detection
    floor: np.ndarray | None
    cut: float


class Tracker:
    """Takes the windows of one recording in order, and gives each event when it has ended.

    Args:
        listener: What scores the windows.
        threshold: The least confidence of an event. By default, the model's own.
        is_live: Gives an event as soon as it has died away, without the windows still to come.
    """

    def __init__(self, listener: Listener, threshold: float | None, is_live: bool = False) -> None:
        self._listener, self._is_live = listener, is_live
        self._is_default = threshold is None
        self.threshold = default_threshold(listener) if threshold is None else threshold
        odds = _HOLD_ODDS * self.threshold
        self._hold = odds / (odds + 1 - self.threshold)
        self._rate, self._length = listener.spec.heard_rate, listener.spec.num_samples
        self._longest_lull = max(_MIN_LULL_SECONDS * self._rate, self._length // 2)
        self._candidate: _Candidate | None = None
        self._last: Detection | None = None
        self._steady: _Steady | None = None

    def push(self, heard: Heard) -> Iterator[Detection]:
        """The events that end with this window."""
        window = heard.window
        if window.is_only:
            yield from self._only_clip(heard)
            return
        is_held = heard.confidence > 0 and heard.confidence >= self._hold
        if (candidate := self._candidate) and not (is_held and self._shows(heard, candidate)):
            yield from self._close(heard)
        if is_held and (self._candidate or not (self._prolongs(heard) or self._repeats(heard))):
            yield from self._extend(heard)
        if window.is_last:
            yield from self._close(heard)
        if self._steady and (window.is_last or self._has_ended(self._steady, heard)):
            ended, self._steady = self._steady.detection, None
            self._last = max(self._last or ended, ended, key=lambda detection: detection.end)
            yield ended

    def _only_clip(self, heard: Heard) -> Iterator[Detection]:
        """A recording of one window is answered as `predict` would answer it."""
        is_sure = heard.confidence >= self.threshold or self._is_default
        if heard.confidence > 0 and is_sure and not heard.outcome.no_answer:
            candidate = _Candidate([heard])
            self._locate(candidate, heard)
            yield self._detection(candidate)

    def _shows(self, heard: Heard, candidate: _Candidate) -> bool:
        return heard.window.share_of(candidate.start, candidate.end) >= _SHARE_SHOWN

    def _extend(self, heard: Heard) -> Iterator[Detection]:
        candidate = self._candidate = self._candidate or _Candidate()
        candidate.windows.append(heard)
        if not candidate.is_complete:
            self._locate(candidate, heard)
        shape = self._shape(self._label(candidate))
        heard_for = heard.window.start - candidate.windows[0].window.start
        is_overdue = heard_for >= max(self._length, self._samples(shape.longest))
        if is_overdue or (candidate.is_complete and self._is_live):
            yield from self._close(heard)

    def _locate(self, candidate: _Candidate, latest: Heard) -> None:
        sure = min(self.threshold, candidate.confidence)
        strong = [heard.window for heard in candidate.windows if heard.confidence >= sure]
        label, earliest = self._label(candidate), candidate.windows[0].window.start
        if (last := self._last) and (label == last.label or not self._is_a_bed(last)):
            earliest = max(earliest, last.end)
        shape = self._shape(label)
        # A short sound lies in every window that heard it.
        end = strong[0].end
        start = strong[0 if shape.is_steady else -1].start
        start = max(earliest, min(start, end - self._length // 2))
        levels = Levels(latest.window, self._rate)
        candidate.floor = levels.floor
        candidate.cut = levels.cut_for(start, end, candidate.windows[0].window.start)
        pause = self._samples(shape.pause)
        candidate.start, candidate.end = levels.sound_at(
            start,
            end,
            earliest=earliest,
            cut=candidate.cut,
            pause=pause,
            longest=None if shape.is_steady else self._samples(shape.longest),
        )
        quiet = latest.window.end - candidate.end
        has_died_away = quiet >= pause + _SETTLING_SECONDS * self._rate
        candidate.is_complete = has_died_away and candidate.confidence >= self.threshold
        margin, first = round(_CLIP_MARGIN * self._length), latest.window.first_known
        candidate.clip = latest.window.with_past[
            max(0, candidate.start - margin - first) : candidate.end + margin - first
        ]

    def _close(self, latest: Heard) -> Iterator[Detection]:
        candidate, self._candidate = self._candidate, None
        if candidate is None or candidate.confidence < self.threshold:
            return
        if not candidate.is_complete:
            self._locate(candidate, latest)
        if candidate.end <= candidate.start:
            return
        detection = self._detection(candidate)
        if self._shape(detection.label).is_steady:
            self._last = detection
            yield from self._hold_back(_Steady(detection, candidate.floor, candidate.cut))
        elif self._is_a_sound_of_its_own(detection, latest):
            self._last = detection
            yield detection

    def _is_a_sound_of_its_own(self, detection: Detection, latest: Heard) -> bool:
        """A noise that is switched on begins like a knock, but does not end like one."""
        levels, span = Levels(latest.window, self._rate), (detection.start, detection.end)
        # Only the smoothest of drones overrules a model that is sure.
        dip = _SMOOTH_DIP_DB if detection.confidence >= _SURE else _ROUGH_DIP_DB
        if levels.is_part_of_a_drone(*span, dip):
            return False
        last, pause = self._last, self._samples(self._shape(detection.label).pause)
        if last and detection.start - last.end < pause:
            is_fainter = levels.peak(*span) < levels.peak(last.start, last.end) - _TAIL_DB
            if not self._listener.knows_unknowns or (is_fainter and detection.label == last.label):
                return False  # It is the tail of that.
        return self._listener.knows_unknowns or levels.stands_out(*span)

    def _repeats(self, heard: Heard) -> bool:
        """Whether the window still shows the last event, unless that is a bed for others."""
        last = self._last
        if last is None or (self._is_a_bed(last) and heard.outcome.likeliest != last.label):
            return False
        return heard.window.share_of(last.start, last.end) > _SHARE_LEFT

    def _is_a_bed(self, detection: Detection) -> bool:
        return detection.end - detection.start > _WINDOWS_IN_A_BED * self._length

    def _hold_back(self, steady: _Steady) -> Iterator[Detection]:
        """Keeps a steady sound until it has ended, as a part of the one before if it is that."""
        if earlier := self._steady:
            first, second = earlier.detection, steady.detection
            if first.label == second.label and second.start - first.end <= self._longest_lull:
                first.end, first.confidence = second.end, max(first.confidence, second.confidence)
                steady.detection = self._last = first
            else:
                yield first
        self._steady = steady

    def _prolongs(self, heard: Heard) -> bool:
        """Lets the steady sound go on as far as it does in this window, if that is of its class."""
        steady, window = self._steady, heard.window
        if not steady or heard.outcome.likeliest != steady.detection.label:
            return False
        detection = steady.detection
        pause = self._samples(self._shape(detection.label).pause)
        end = Levels(window, self._rate, steady.floor).end_of_sound(
            detection.end, steady.cut, pause
        )
        if window.share_of(detection.start, end) <= _SHARE_LEFT:
            return False
        detection.end, detection.confidence = end, max(detection.confidence, heard.confidence)
        return True

    def _has_ended(self, steady: _Steady, heard: Heard) -> bool:
        end = steady.detection.end
        if self._is_live and heard.window.end - end >= _LIVE_LULL_SECONDS * self._rate:
            levels = Levels(heard.window, self._rate, steady.floor)
            if levels.peak(end + self._rate // 20, heard.window.end) <= steady.cut:
                return True
        next_start = self._candidate.start if self._candidate else heard.window.start
        return next_start > end + self._longest_lull

    def _label(self, candidate: _Candidate) -> int:
        """The windows vote, each by its confidence and by how much of the sound it shows."""
        votes = sum(
            heard.outcome.probabilities
            * heard.confidence
            * (heard.window.share_of(candidate.start, candidate.end) ** 2 + 1e-3)
            for heard in candidate.windows
        )
        return int(np.where(self._listener.is_hidden, -1, votes).argmax())

    def _detection(self, candidate: _Candidate) -> Detection:
        label = self._label(candidate)
        return Detection(
            candidate.start, candidate.end, label, candidate.confidence, candidate.clip
        )

    def _shape(self, label: int) -> EventShape:
        description = self._listener.description
        name = description.class_names[label]
        if name in description.event_shapes:
            return EventShape(**description.event_shapes[name])
        pause = _DEFAULT_PAUSE_SECONDS / self._listener.spec.slowdown
        return EventShape(
            3 * self._listener.spec.duration, pause, name in description.steady_sounds
        )

    def _samples(self, seconds: float) -> int:
        return round(seconds * self._listener.spec.sampling_rate)


def default_threshold(listener: Listener) -> float:
    """The one that was fitted in training, if any was."""
    stored = listener.description.event_threshold
    return _DEFAULT_THRESHOLD if stored is None else stored
