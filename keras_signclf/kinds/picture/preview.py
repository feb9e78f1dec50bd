"""Pictures as a page or a figure shows them."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageOps

from ...core.drawing import MAX_CLASSES_DRAWN, new_figure, styled
from ...core.example import Source
from ...core.hand import BONES, Hand
from .files import describe_picture, letterbox, read_picture

_THUMBNAIL_SIDE, _GRID_SIDE, _GRID_GAP = 160, 96, 4
_DRAWN_SIDE, _CLOSE_UP_MARGIN = 960, 1.8
_COLOURS = {"left": "#00d0ff", "right": "#7fff00"}


def thumbnail(source: Source, hands: Sequence[Hand]) -> bytes:
    """A small square JPEG. With `hands` it is a close-up, in which they are drawn."""
    if not hands:
        return as_jpeg(_square(source, _THUMBNAIL_SIDE))
    pixels = read_picture(source, _DRAWN_SIDE, _DRAWN_SIDE)
    image, scale = Image.fromarray(pixels), pixels.shape[1] / describe_picture(source).width
    points = scale * np.array([hand.landmarks for hand in hands])
    low, high = points.min(axis=(0, 1)), points.max(axis=(0, 1))
    reach = _CLOSE_UP_MARGIN * max((high - low).max(), 1) / 2
    corner, far_corner = np.maximum((low + high) / 2 - reach, 0), (low + high) / 2 + reach
    box = (*corner, *np.maximum(np.minimum(far_corner, image.size), corner + 1))
    close_up = image.crop(tuple(map(round, box)))
    image = ImageOps.contain(close_up, (2 * _THUMBNAIL_SIDE,) * 2)
    draw = ImageDraw.Draw(image)
    for hand, own in zip(hands, (points - corner) * image.width / close_up.width, strict=True):
        for bone in BONES:
            draw.line(own[list(bone)].ravel().tolist(), _COLOURS[hand.side], width=2)
        for point in own.tolist():
            draw.circle(point, 2, fill="white")
    return as_jpeg(letterbox(np.asarray(image), 2 * _THUMBNAIL_SIDE, 2 * _THUMBNAIL_SIDE))


def as_jpeg(pixels: np.ndarray) -> bytes:
    """The content of a file, for a page."""
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=85)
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
