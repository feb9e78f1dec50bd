"""Sound models as detectors."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from ..core.description import Description
from ..core.example import Source
from ..core.writing import PathLike
from ..kinds.sound.files import is_live, stream_sound
from ..kinds.sound.input import AudioInput
from ..reports.event import Event, WindowScores
from ..runtimes.loading import LoadedModel
from ..runtimes.running import classifier_for, num_threads_for
from .clips import samples_as_file, save_clip
from .listening import Heard, Listener
from .recordings import noting_progress, path_of
from .tracking import Tracker


class SoundDetector:
    """Finds the sounds in recordings.

    Args:
        model: The model or its export.
        description: What it says about itself.
        is_hidden: For each class, whether it is no event.
    """

    def __init__(self, model: LoadedModel, description: Description, is_hidden: np.ndarray) -> None:
        self.recording_input = spec = cast(AudioInput, description.input)
        classify = classifier_for(model, description)
        self.listener = Listener(classify, description, spec, is_hidden, num_threads_for(model))

    def events(
        self, source: Source, threshold: float | None, clips: PathLike | None, raw_rate: int | None
    ) -> Iterator[Event]:
        tracker, rate = Tracker(self.listener, threshold, is_live(source)), self._rate
        for heard in self.listen_to(source, raw_rate):
            for detection in tracker.push(heard):
                event = detection.as_event(self.listener, source)
                if clips:
                    save_clip(clips, event, *samples_as_file(detection.clip, rate))
                yield event

    def windows(self, source: Source, raw_rate: int | None) -> Iterator[WindowScores]:
        names = self.listener.description.class_names
        for heard in self.listen_to(source, raw_rate):
            window = heard.window
            start, end = (round(at / self._rate, 4) for at in (window.start, window.end))
            scores = dict(zip(names, heard.outcome.probabilities.tolist(), strict=True))
            yield WindowScores(start, end, heard.confidence, scores, path_of(source))

    def listen_to(self, source: Source, raw_rate: int | None = None) -> Iterator[Heard]:
        """The scored windows of one recording."""
        blocks = stream_sound(source, self._rate, raw_rate)
        scored = self.listener.listen(blocks, source, is_live(source))
        if is_live(source):
            return scored
        return noting_progress(scored, lambda heard: heard.window.end / self._rate, source)

    @property
    def _rate(self) -> int:
        return self.recording_input.sampling_rate
