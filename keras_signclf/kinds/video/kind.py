"""Videos as a `Kind`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.description import ModelInput
from ...core.example import Example, Source, decoded_value
from ...core.hand import Hand
from ..kind import Fault, Kind, Measurement, Preview
from ..picture.augmentation import vary_pictures
from .files import describe_video, has_moving_pictures, looks_like_frames
from .input import VideoInput
from .synthetic import MOTION_CLASSES, synthetic_motion

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUFFIXES = "mp4 m4v mov 3gp 3gpp 3g2 webm mkv avi"
_MEASURED = VideoInput(8, 96, 96)
_FAINTEST_CONTRAST = 2
_BLANK = Fault("blank", "Remove them, unless they are a class of their own.")
_SHARE_COVERED = 0.9


class Videos(Kind):
    """Clips of any size, length and frame rate, as a few upright frames."""

    name = VideoInput.kind
    suffixes = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())
    size_options = ("image_size",)
    tracks = ("sound",)
    copy_similarity = 0.97

    def recognizes(self, source: Source) -> bool:
        if (value := decoded_value(source)) is not None:
            return isinstance(value, np.ndarray) and looks_like_frames(value)
        return has_moving_pictures(source)

    def read_input(self, config: dict[str, Any]) -> VideoInput:
        return VideoInput(**config)

    def input_for(self, shape: tuple[int, ...], sampling_rate: int | None) -> VideoInput | None:
        return VideoInput(shape[0], shape[1], shape[2]) if shape[3:] == (3,) else None

    def measure(self, source: Source) -> tuple[Measurement, np.ndarray]:
        info, frames = describe_video(source), _MEASURED.decode(source)
        properties = {
            "size": f"{info.width}x{info.height}",
            "rate": f"{info.frame_rate:.3g} frames/s",
            "format": info.format,
        }
        is_blank = np.ptp(frames, axis=(1, 2)).max() <= _FAINTEST_CONTRAST
        return Measurement(properties, (_BLANK,) if is_blank else ()), _MEASURED.fingerprint(frames)

    def vary(self, batch: np.ndarray, random: np.random.Generator) -> np.ndarray:
        seed = random.integers(2**31)  # Every frame of a clip gets the same change.
        frames = [vary_pictures(each, np.random.default_rng(seed)) for each in batch.swapaxes(0, 1)]
        return np.stack(frames, axis=1)

    def probes(self, spec: ModelInput, count: int) -> list[np.ndarray]:
        random = np.random.default_rng(0)
        return [synthetic_motion(name, random) for name in np.resize(MOTION_CLASSES, count)]

    def event_shape(
        self, spec: ModelInput, examples: Sequence[Example], decoded: Sequence[np.ndarray]
    ) -> dict[str, Any]:
        seconds = [describe_video(example.source).duration for example in examples]
        return {"longest": round(float(np.quantile(seconds, _SHARE_COVERED)), 2)}

    def preview(self, source: Source, sampling_rate: int | None, hands: Sequence[Hand]) -> Preview:
        from .preview import contact_sheet

        return Preview(picture=contact_sheet(source))

    def figures(
        self, by_class: Mapping[str, Sequence[Source]], sampling_rate: int | None
    ) -> dict[str, "Figure"]:
        from .preview import draw_frame_strips

        return {"The frames that a model sees": draw_frame_strips(by_class)}
