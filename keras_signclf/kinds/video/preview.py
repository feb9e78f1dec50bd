"""Videos as a page or a figure shows them."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ...core.example import InMemory, Source
from ..picture.preview import as_jpeg, draw_photo_grid
from .input import VideoInput

_SHEET, _STRIP = VideoInput(4, 160, 160), VideoInput(8, 96, 96)


def contact_sheet(source: Source) -> bytes:
    """A square JPEG of four key frames, in reading order."""
    (frames,) = _SHEET.stack([_SHEET.decode(source)])
    return as_jpeg(np.vstack([np.hstack(frames[:2]), np.hstack(frames[2:])]))


def draw_frame_strips(by_class: Mapping[str, Sequence[Source]]) -> Figure:
    """A row with the key frames of each class's first video."""
    return draw_photo_grid(
        {name: list(map(InMemory, _STRIP.decode(own[0]))) for name, own in by_class.items()}
    )
