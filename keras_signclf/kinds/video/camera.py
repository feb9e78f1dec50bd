"""Frames as they happen."""

import time
from collections.abc import Iterator
from pathlib import Path

from ...core.errors import InputError, import_extra
from ...core.example import InMemory, Source
from ..picture.files import read_picture
from .files import Frame

CAMERA = Path("camera")


def is_camera(source: Source) -> bool:
    """Whether this stands for the system's first camera. A file of that name goes first."""
    return source == CAMERA and not CAMERA.exists()


def camera_frames(height: int, width: int, max_rate: float) -> Iterator[Frame]:
    """At most `max_rate` frames a second, and fewer for a slow reader, so that none is stale."""
    opencv = import_extra("cv2", "camera")
    camera = opencv.VideoCapture(0)
    try:
        if not camera.isOpened():
            raise InputError("Cannot open a camera. Connect one, and allow this program to use it.")
        camera.set(opencv.CAP_PROP_BUFFERSIZE, 1)
        start, due = time.monotonic(), 0.0
        while True:
            has_frame, pixels = camera.read()
            if not has_frame:
                raise InputError("The camera sends nothing. Check its connection.")
            if (now := time.monotonic() - start) >= due:
                due = max(due + 1 / max_rate, now)
                yield Frame(now, read_picture(InMemory(pixels[..., ::-1]), height, width))
    finally:
        camera.release()
