"""Saving events as clips in class folders."""

import io
import itertools
import re
from collections.abc import Sequence
from pathlib import Path, PurePath

import numpy as np
import soundfile
from PIL import Image

from ..core.writing import PathLike, replacing
from ..kinds.video.files import Frame
from ..reports.event import Event

_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.')
_MAX_NAME_CHARACTERS = 60
_VIDEO_BIT_RATE = 2_000_000


def samples_as_file(samples: np.ndarray, sampling_rate: int) -> tuple[bytes, str]:
    """The content and the suffix of a WAV file."""
    scaled = samples / max(1, np.abs(samples).max())
    soundfile.write(file := io.BytesIO(), scaled, sampling_rate, "PCM_24", format="WAV")
    return file.getvalue(), ".wav"


def frames_as_file(frames: Sequence[Frame], frame_rate: int) -> tuple[bytes, str]:
    """The content and the suffix of a JPEG file for one frame, and of an MP4 file for more."""
    import av

    file = io.BytesIO()
    if len(frames) == 1:
        Image.fromarray(frames[0].pixels).save(file, "JPEG", quality=95)
        return file.getvalue(), ".jpg"
    with av.open(file, "w", "mp4") as video:
        # FFmpeg's own encoder, which every build has.
        track = video.add_stream("mpeg4", frame_rate, bit_rate=_VIDEO_BIT_RATE)
        codec = track.codec_context
        codec.height, codec.width = (side + side % 2 for side in frames[0].pixels.shape[:2])
        for frame in frames:
            video.mux(track.encode(av.VideoFrame.from_ndarray(frame.pixels, "rgb24")))
        video.mux(track.encode())
    return file.getvalue(), ".mp4"


def save_clip(folder: PathLike, event: Event, content: bytes, suffix: str) -> None:
    """Writes FOLDER/LABEL/RECORDING_START.SUFFIX. No other clip is ever overwritten."""
    stem = f"{_safe(PurePath(event.path or 'recording').stem)}_{event.start:09.3f}s"
    for number in itertools.count(1):
        ending = suffix if number == 1 else f"_{number}{suffix}"
        path = Path(folder, _safe(event.label), stem + ending)
        if not path.exists():
            with replacing(path) as draft:
                draft.write_bytes(content)
        if path.read_bytes() == content:
            return


def _safe(name: str) -> str:
    return _NOT_IN_A_NAME.sub("_", name)[:_MAX_NAME_CHARACTERS]
