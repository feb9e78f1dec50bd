"""How a video becomes a model's input."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ...core.description import ModelInput
from ...core.errors import UnreadableFile, check_range
from ...core.example import Source
from ...core.outcome import NoAnswer
from ..kind import to_unit_length
from ..picture.files import letterbox
from ..picture.fingerprint import picture_fingerprint
from ..picture.input import ImageInput, ImageSize
from .files import read_frames
from .key_frames import key_frames, sketch

MAX_CLIP_SECONDS, MAX_NUM_FRAMES = 120, 64
NO_HAND = NoAnswer("no hand", "show no hand", "Film the hands, or use a sound model for the sound.")
_FRAMES_A_SECOND = 30
_MAX_FRAMES_HELD = 192
_FAINTEST_MOVEMENT = 1e-3


@dataclass(frozen=True)
class VideoInput(ModelInput):
    """`num_frames` frames of RGB pixels in 0..255, equal amounts of movement apart.

    Each is scaled to fit, as a picture is.
    """

    kind: ClassVar[str] = "video"

    num_frames: int
    height: int
    width: int
    fit: str = "letterbox"
    needs_hand: bool = False

    @classmethod
    def sized(
        cls, num_frames: int, image_size: ImageSize, *, needs_hand: bool = False
    ) -> "VideoInput":
        """The input of so many frames of this size, within the stated limits."""
        check_range("num_frames", num_frames, 2, MAX_NUM_FRAMES)
        frame = ImageInput.sized(image_size)
        return cls(int(num_frames), frame.height, frame.width, needs_hand=needs_hand)

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.num_frames, self.height, self.width, 3)

    @property
    def batch_size(self) -> int:
        return 1

    @property
    def sizes(self) -> dict[str, Any]:
        return {"num_frames": self.num_frames, "image_size": (self.height, self.width)}

    def decode(self, source: Source) -> np.ndarray:
        frames: list[np.ndarray] = []
        sketches: list[np.ndarray] = []
        for frame in read_frames(source, self.height, self.width, _FRAMES_A_SECOND):
            if frame.time > MAX_CLIP_SECONDS:
                raise UnreadableFile(
                    source,
                    f"it is over the limit of {MAX_CLIP_SECONDS} s for a video of one sign. "
                    "Cut it, or `scan` it.",
                )
            # Some recorders change the frames' size midway.
            frames.append(letterbox(frame.pixels, *frames[0].shape[:2]) if frames else frame.pixels)
            sketches.append(sketch(frames[-1]))
            if len(frames) == _MAX_FRAMES_HELD:
                kept = np.unique(key_frames(sketches, _MAX_FRAMES_HELD // 2))
                frames, sketches = [frames[n] for n in kept], [sketches[n] for n in kept]
        return np.stack([frames[number] for number in key_frames(sketches, self.num_frames)])

    def stack(self, decoded: Sequence[np.ndarray]) -> np.ndarray:
        return np.array(
            [[letterbox(frame, self.height, self.width) for frame in clip] for clip in decoded]
        )

    def fingerprint(self, decoded: np.ndarray) -> np.ndarray:
        """Of what moves between the two halves. Clips of one set-up share all that is still."""
        details = np.stack([picture_fingerprint(frame) for frame in decoded])
        first, second = (half.mean(axis=0) for half in np.array_split(details, 2))
        return to_unit_length(second - first, _FAINTEST_MOVEMENT)

    def missing_subject(self, decoded: np.ndarray, found_nothing: bool) -> NoAnswer | None:
        return NO_HAND if self.needs_hand and found_nothing else None
