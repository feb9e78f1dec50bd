"""Saving events as clips in class folders."""

import io
import itertools
import re
from pathlib import Path, PurePath

import numpy as np
import soundfile

from ..core.writing import PathLike, replacing
from ..reports.event import Event

_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.')
_MAX_NAME_CHARACTERS = 60


def save_clip(folder: PathLike, event: Event, samples: np.ndarray, sampling_rate: int) -> None:
    """Writes FOLDER/LABEL/RECORDING_START.wav. No other clip is ever overwritten."""
    content = io.BytesIO()
    soundfile.write(
        content, samples / max(1, np.abs(samples).max()), sampling_rate, "PCM_24", format="WAV"
    )
    stem = f"{_safe(PurePath(event.path or 'recording').stem)}_{event.start:09.3f}s"
    for number in itertools.count(1):
        suffix = ".wav" if number == 1 else f"_{number}.wav"
        path = Path(folder, _safe(event.label), stem + suffix)
        if not path.exists():
            with replacing(path) as draft:
                draft.write_bytes(content.getvalue())
        if path.read_bytes() == content.getvalue():
            return


def _safe(name: str) -> str:
    return _NOT_IN_A_NAME.sub("_", name)[:_MAX_NAME_CHARACTERS]
