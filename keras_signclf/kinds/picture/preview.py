"""Pictures as a page or a figure shows them."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from ...core.drawing import MAX_CLASSES_DRAWN, new_figure, styled
from ...core.example import Source
from .files import letterbox, read_picture

_THUMBNAIL_SIDE, _GRID_SIDE, _GRID_GAP = 160, 96, 4


def thumbnail(source: Source) -> bytes:
    """A small square JPEG."""
    Image.fromarray(_square(source, _THUMBNAIL_SIDE)).save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


@styled
def draw_photo_grid(by_class: Mapping[str, Sequence[Source]], per_class: int = 8) -> Figure:
    """A row of photos for each class, spread evenly over its files."""
    names = list(by_class)[:MAX_CLASSES_DRAWN]
    figure = new_figure(1 + 0.95 * per_class, 0.95 * len(names))
    rows = figure.subplots(len(names), squeeze=False)[:, 0]
    gap = np.full((_GRID_SIDE, _GRID_GAP, 3), 255, np.uint8)
    for axes, name in zip(rows, names, strict=True):
        sources = by_class[name]
        chosen = np.linspace(0, len(sources) - 1, min(per_class, len(sources))).astype(int)
        photos = [_square(sources[index], _GRID_SIDE) for index in chosen]
        axes.imshow(np.hstack([part for photo in photos for part in (photo, gap)]))
        right = (_GRID_SIDE + _GRID_GAP) * per_class
        axes.set(xlim=(-0.5, right), xticks=[], yticks=[], frame_on=False)
        axes.set_ylabel(name, rotation=0, ha="right", va="center")
    return figure


def _square(source: Source, side: int) -> np.ndarray:
    return letterbox(read_picture(source, side, side), side, side)
