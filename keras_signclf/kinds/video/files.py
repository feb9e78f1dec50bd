"""Decoding videos to upright frames."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core import progress
from ...core.errors import UnreadableFile
from ...core.example import InMemory, Source, decoded_value, open_file
from ..picture.files import MAX_CHANNELS, read_picture

MAX_PIXELS = 8192 * 4352
ARRAY_FRAME_RATE = 15
"""An array of frames carries no rate, and is taken to be at this one."""

_USUAL_FRAME_RATE = 30
_SHORTEST_CUT_SECONDS = 0.5
_DAMAGED = "it is damaged, or not a video in a known format. Export it again as MP4."
_STILL = "it has no moving pictures. Remove it, or use a sound model for it."


@dataclass(frozen=True)
class VideoInfo:
    """A video's upright size in pixels, its `duration` in seconds or else 0, and its codec."""

    width: int
    height: int
    duration: float
    frame_rate: float
    format: str


@dataclass(frozen=True, eq=False)
class Frame:
    """Upright uint8 `pixels`, (height, width, 3), and their `time` in seconds from the start."""

    time: float
    pixels: np.ndarray


def looks_like_frames(array: np.ndarray) -> bool:
    """Whether an array is (frames, height, width, channels)."""
    return array.ndim == 4 and array.shape[3] <= MAX_CHANNELS


def has_moving_pictures(source: Source) -> bool:
    """Whether a file holds at least two frames. A sound's cover picture is none."""
    with suppress(UnreadableFile), _open(source) as (container, track):
        packets = (packet for packet in container.demux(track) if packet.size)
        return len(list(itertools.islice(packets, 2))) == 2
    return False


def describe_video(source: Source) -> VideoInfo:
    """A video's size, length and rate, from its header and its first frame."""
    if (value := decoded_value(source)) is not None:
        length, height, width, _ = _checked_array(value, source).shape
        return VideoInfo(width, height, length / ARRAY_FRAME_RATE, ARRAY_FRAME_RATE, "array")
    with _open(source) as (container, track):
        if (first := next(_decoded(container, track), None)) is None:
            raise UnreadableFile(source, _DAMAGED)
        width, height = _upright_size(first, track)
        codec = track.codec_context.name.upper()
        return VideoInfo(round(width), round(height), _seconds(container), _rate(track), codec)


def read_frames(source: Source, height: int, width: int, max_rate: float) -> Iterator[Frame]:
    """At most `max_rate` frames a second, scaled down if they do not fit in `height` by `width`."""
    if (value := decoded_value(source)) is not None:
        for number, pixels in enumerate(_checked_array(value, source)):
            picture = read_picture(InMemory(pixels, str(source)), height, width)
            yield Frame(number / ARRAY_FRAME_RATE, picture)
        return
    with _open(source) as (container, track):
        count, slot, time = 0, -1, 0.0
        for time, frame in _timed(_decoded(container, track), _rate(track)):
            count += 1
            # The offset keeps a frame that is due exactly from rounding into the slot before.
            if (own_slot := math.floor(time * max_rate + 0.1)) > slot:
                slot = own_slot
                yield Frame(time, _upright_pixels(frame, track, height, width))
        if count < 2:
            raise UnreadableFile(source, _STILL if count else _DAMAGED)
        stated = float((track.duration or 0) * track.time_base)
        if count < track.frames and time + 1 / _rate(track) < stated - _SHORTEST_CUT_SECONDS:
            progress.note(f"{source} is damaged. It breaks off at {time:.2f} s.")


@contextmanager
def _open(source: Source) -> Iterator[tuple[Any, Any]]:
    import av  # Slow to import, and most data does without it.

    from ..media import open_media

    try:
        with open_file(source) as file, open_media(file) as container:
            is_cover = av.stream.Disposition.attached_pic
            tracks = [each for each in container.streams.video if not each.disposition & is_cover]
            if not tracks:
                raise UnreadableFile(source, _STILL)
            if (codec := tracks[0].codec_context) is None:
                raise UnreadableFile(source, "its codec is unknown. Export it again as MP4.")
            if codec.width * codec.height > MAX_PIXELS:
                raise UnreadableFile(source, "its frames are over the limit of 8K. Scale it down.")
            codec.thread_type = "AUTO"
            yield container, tracks[0]
    except (av.FFmpegError, OSError) as error:
        raise UnreadableFile(source, _DAMAGED) from error


def _decoded(container: Any, track: Any) -> Iterator[Any]:
    """A damaged packet costs only its own frames. Where the container breaks, the video ends."""
    import av

    with suppress(av.FFmpegError):
        for packet in container.demux(track):
            with suppress(av.FFmpegError):
                yield from packet.decode()


def _timed(frames: Iterator[Any], rate: float) -> Iterator[tuple[float, Any]]:
    """Times that start at 0 and only rise, also where a file has none or has them out of order."""
    first, time = None, -1 / rate
    for frame in frames:
        first = frame.time if first is None else first
        stated = -math.inf if frame.time is None else frame.time - first
        time = stated if stated > time - 1 / rate else time + 1 / rate
        yield max(0.0, time), frame


def _upright_size(frame: Any, track: Any) -> tuple[float, float]:
    size = frame.width * float(track.sample_aspect_ratio or 1), float(frame.height)
    return size[::-1] if _quarter_turns(frame) % 2 else size


def _upright_pixels(frame: Any, track: Any, height: int, width: int) -> np.ndarray:
    size, turns = _upright_size(frame, track), _quarter_turns(frame)
    scale = min(1, width / size[0], height / size[1])
    columns, rows = (max(1, round(side * scale)) for side in (size[::-1] if turns % 2 else size))
    pixels = frame.to_ndarray(width=columns, height=rows, format="rgb24", interpolation="AREA")
    return np.ascontiguousarray(np.rot90(pixels, turns))


def _quarter_turns(frame: Any) -> int:
    """A phone stores frames as its sensor lies, with the turn to the left that they need."""
    return round(frame.rotation / 90)


def _rate(track: Any) -> float:
    return float(track.average_rate or track.guessed_rate or _USUAL_FRAME_RATE)


def _seconds(container: Any) -> float:
    return (container.duration or 0) / 1e6


def _checked_array(value: Any, source: Source) -> np.ndarray:
    array = np.asarray(value)
    if not array.size or not looks_like_frames(array):
        raise UnreadableFile(source, f"expected (frames, height, width, 3), got {array.shape}.")
    return array
