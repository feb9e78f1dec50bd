"""Scoring a model's events against annotations."""

from collections import defaultdict
from collections.abc import Sequence

from ..core.example import Recording
from ..reports.event import Event
from ..reports.event_evaluation import EventEvaluation
from ..sources.hashes import are_among, recording_hashes
from .hearing import SoundDetector
from .tracking import Tracker, default_threshold

_OTHER_THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99)


def score_events(detector: SoundDetector, recordings: Sequence[Recording]) -> EventEvaluation:
    """Scans each recording once, and finds its events at the model's threshold and at others."""
    listener = detector.listener
    own = default_threshold(listener)
    found: dict[float, dict[Recording, list[Event]]] = defaultdict(lambda: defaultdict(list))
    for recording in recordings:
        trackers = [Tracker(listener, None)]
        trackers += [Tracker(listener, each) for each in _OTHER_THRESHOLDS if each != own]
        for heard in detector.listen_to(recording.source):
            for tracker in trackers:
                events = found[tracker.threshold][recording]
                events += [
                    each.as_event(listener, recording.source) for each in tracker.push(heard)
                ]
    was_seen = are_among(recording_hashes(recordings), listener.description.training_hashes, 1)
    classes = [
        name
        for name, is_hidden in zip(
            listener.description.class_names, listener.is_hidden, strict=True
        )
        if not is_hidden
    ]
    return EventEvaluation(
        classes, recordings, dict(found), own, listener.spec, int(was_seen.sum())
    )
