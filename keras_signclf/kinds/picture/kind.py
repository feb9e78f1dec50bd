"""Pictures as a `Kind`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.description import ModelInput
from ...core.errors import UnreadableFile
from ...core.example import Source, decoded_value
from ...core.hand import Hand, hands_in_pixels
from ..kind import Fault, Kind, Measurement, Preview
from .augmentation import vary_pictures
from .files import MAX_CHANNELS, describe_picture, looks_like_pixels, read_picture
from .fingerprint import picture_fingerprint
from .input import ImageInput
from .synthetic import HAND_CLASSES, synthetic_hand

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUFFIXES = "jpg jpeg jpe jfif png webp heic heif hif avif bmp tif tiff gif"
_MEASURED_SIDE, _PROBE_SIDE = 96, 128
_FAINTEST_CONTRAST = 2
_BLANK = Fault("blank", "Remove them, unless they are a class of their own.")


class Pictures(Kind):
    """Photos of any size, as upright sRGB pixels."""

    name = ImageInput.kind
    suffixes = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())
    size_options = ("image_size",)
    copy_similarity = 0.97

    def recognizes(self, source: Source) -> bool:
        if isinstance(value := decoded_value(source), np.ndarray):
            return looks_like_pixels(value)
        try:
            describe_picture(source)
        except UnreadableFile:
            return False
        return True

    def is_batch(self, array: np.ndarray, spec: ModelInput) -> bool:
        is_grey_batch = array.ndim == 3 and array.shape[2] > MAX_CHANNELS
        return array.ndim == 4 or is_grey_batch

    def read_input(self, config: dict[str, Any]) -> ImageInput:
        return ImageInput(**config)

    def input_for(self, shape: tuple[int, ...], sampling_rate: int | None) -> ImageInput | None:
        return ImageInput(shape[0], shape[1]) if shape[2:] == (3,) else None

    def measure(self, source: Source) -> tuple[Measurement, np.ndarray]:
        info = describe_picture(source)
        pixels = read_picture(source, _MEASURED_SIDE, _MEASURED_SIDE)
        properties = {
            "size": f"{info.width}x{info.height}",
            "channels": str(info.channels),
            "format": info.format,
        }
        is_blank = np.ptp(pixels, axis=(0, 1)).max() <= _FAINTEST_CONTRAST
        return Measurement(properties, (_BLANK,) if is_blank else ()), picture_fingerprint(pixels)

    def vary(self, batch: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return vary_pictures(batch, random)

    def probes(self, spec: ModelInput, count: int) -> list[np.ndarray]:
        random = np.random.default_rng(0)
        names = np.resize(HAND_CLASSES, count)
        return [synthetic_hand(name, random, _PROBE_SIDE) for name in names]

    def hands(self, source: Source, sightings: np.ndarray) -> list[Hand]:
        if not sightings.any():
            return []
        info = describe_picture(source)
        return hands_in_pixels(sightings, info.width, info.height)

    def preview(self, source: Source, sampling_rate: int | None, hands: Sequence[Hand]) -> Preview:
        from .preview import thumbnail

        return Preview(picture=thumbnail(source, hands))

    def figures(
        self, by_class: Mapping[str, Sequence[Source]], sampling_rate: int | None
    ) -> dict[str, "Figure"]:
        from .preview import draw_photo_grid

        return {"Photos": draw_photo_grid(by_class)}
