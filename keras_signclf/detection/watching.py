"""Models of photos and of videos as detectors of signs."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ..core.description import Description
from ..core.example import Source
from ..core.outcome import Outcome
from ..core.parallel import in_background
from ..core.writing import PathLike
from ..kinds.video.camera import camera_frames, is_camera
from ..kinds.video.files import Frame, read_frames
from ..kinds.video.input import VideoInput
from ..kinds.video.key_frames import key_frames
from ..reports.event import Event, WindowScores
from ..runtimes.loading import LoadedModel
from ..runtimes.running import classifier_for
from .clips import frames_as_file, save_clip
from .following import follower_for
from .held_signs import held_signs
from .looks import Look
from .made_signs import made_signs
from .movements import Seen, movements
from .recordings import noting_progress, path_of

_FRAMES_A_SECOND = 10
_DEFAULT_THRESHOLD = 0.5
_USUAL_SIGN_SECONDS = 3
_PARTS_OF_A_MOVEMENT = 6


class Watcher:
    """Finds signs in videos: held ones with a model of photos, made ones with one of videos.

    Args:
        model: The model or its export.
        description: What it says about itself.
        is_hidden: For each class, whether it is no event.
    """

    def __init__(self, model: LoadedModel, description: Description, is_hidden: np.ndarray) -> None:
        self._description, self._is_hidden = description, is_hidden
        self._classify, self._follower = classifier_for(model, description), follower_for(model)
        *frames, height, width, _ = description.input.shape
        self._sees_motion = bool(frames)
        self.recording_input = VideoInput(frames[0] if frames else 1, height, width)
        shapes = description.event_shapes
        self._longest = [
            shapes[name]["longest"] if name in shapes else _USUAL_SIGN_SECONDS
            for name in description.class_names
        ]
        # A movement is judged as one clip, so the threshold for unknown clips is enough.
        can_refuse = self._sees_motion and description.unknown_threshold is not None
        self._default_threshold = 0 if can_refuse else _DEFAULT_THRESHOLD

    def events(
        self, source: Source, threshold: float | None, clips: PathLike | None, raw_rate: int | None
    ) -> Iterator[Event]:
        looks, is_live = self._looks(source), is_camera(source)
        threshold = self._default_threshold if threshold is None else threshold
        if self._sees_motion:
            signs = made_signs(looks, threshold, self._longest, is_live)
        else:
            signs = held_signs(looks, threshold, is_live)
        for sign in signs:
            start, end = round(sign.start, 3), round(sign.end, 3)
            label = self._description.class_names[sign.label]
            event = Event(start, end, label, sign.confidence, path_of(source))
            if clips:
                save_clip(clips, event, *frames_as_file(sign.frames, _FRAMES_A_SECOND))
            yield event

    def windows(self, source: Source, raw_rate: int | None) -> Iterator[WindowScores]:
        for look in self._looks(source):
            probabilities = look.outcome.probabilities.tolist()
            scores = dict(zip(self._description.class_names, probabilities, strict=True))
            start, end = round(look.start, 3), round(look.end, 3)
            yield WindowScores(start, end, float(look.support.max()), scores, path_of(source))

    def _looks(self, source: Source) -> Iterator[Look]:
        size = self.recording_input.height, self.recording_input.width
        if is_camera(source):
            frames = camera_frames(*size, _FRAMES_A_SECOND)
        else:
            frames = in_background(read_frames(source, *size, _FRAMES_A_SECOND))
            frames = noting_progress(frames, lambda frame: frame.time, source)
        sighted = (
            self._follower.hands_in(frames)
            if self._follower
            else ((frame, None) for frame in frames)
        )
        if self._sees_motion:
            return map(self._look_at_movement, movements(sighted, max(self._longest)))
        return (self._look_at_frame(frame, hands) for frame, hands in sighted)

    def _look_at_frame(self, frame: Frame, hands: np.ndarray | None) -> Look:
        if self._follower is None or hands is None:
            return self._look([frame], *self._classify([frame.pixels]))
        (row,) = self._follower.classify(hands[None])
        return self._look([frame], self._description.outcome(frame.pixels, row))

    def _look_at_movement(self, movement: Sequence[Seen]) -> Look:
        """The first reading that gives an answer, or else that of `predict` for the same frames."""
        frames = [seen.frame for seen in movement]
        whole = self._key_frames(movement)
        pixels = np.stack([seen.frame.pixels for seen in whole])
        if self._follower:
            for reading in chain([whole], map(self._key_frames, _with_ends_trimmed(movement))):
                hands = np.array([[seen.hands for seen in reading]])
                outcome = self._description.outcome(pixels, self._follower.classify(hands)[0])
                if outcome.no_answer is None:
                    return self._look(frames, outcome)
        return self._look(frames, *self._classify([pixels]))

    def _key_frames(self, movement: Sequence[Seen]) -> list[Seen]:
        chosen = key_frames([seen.sketch for seen in movement], self.recording_input.num_frames)
        return [movement[number] for number in chosen]

    def _look(self, frames: Sequence[Frame], outcome: Outcome) -> Look:
        support = outcome.probabilities * ~self._is_hidden * (outcome.no_answer is None)
        return Look(
            frames[0].time, frames[-1].time + 1 / _FRAMES_A_SECOND, frames, outcome, support
        )


def _with_ends_trimmed(movement: Sequence[Seen]) -> list[Sequence[Seen]]:
    """Shorter parts of a movement: the way to or from a rest may hide a sign."""
    end = len(movement) // _PARTS_OF_A_MOVEMENT
    if not end:
        return []
    return [movement[end:], movement[:-end], movement[end:-end]]
