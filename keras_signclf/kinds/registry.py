"""Telling sounds from pictures by their file names."""

from pathlib import Path
from typing import Literal

import numpy as np

Kind = Literal["sound", "picture"]
Source = Path | np.ndarray

_SUFFIXES: dict[Kind, str] = {
    "sound": "wav wave w64 rf64 flac ogg oga opus mp3 aif aiff aifc au caf m4a mp4 aac webm weba",
    "picture": "jpg jpeg jpe jfif png webp heic heif hif avif bmp tif tiff gif",
}
_KINDS = {f".{suffix}": kind for kind, names in _SUFFIXES.items() for suffix in names.split()}


def kind_of(path: Path) -> Kind | None:
    return _KINDS.get(path.suffix.lower())
