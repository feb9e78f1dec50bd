"""How a picture becomes a model's input."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ...core.description import ModelInput
from ...core.errors import InputError, check_range
from ...core.example import Source
from ...core.outcome import NoAnswer
from .files import letterbox, read_picture
from .fingerprint import picture_fingerprint

ImageSize = int | Sequence[int]
"""The side of a square in pixels, or (height, width)."""

MIN_IMAGE_SIZE, MAX_IMAGE_SIZE = 8, 1024
_LARGE_PICTURE = 256 * 256
NO_HAND = NoAnswer("no hand", "show no hand", "Use --model image_pretrained.")


@dataclass(frozen=True)
class ImageInput(ModelInput):
    """RGB pixels in 0..255. The whole picture is scaled to fit, never cropped or stretched."""

    kind: ClassVar[str] = "picture"
    height: int
    width: int
    fit: str = "letterbox"
    needs_hand: bool = False

    @classmethod
    def sized(cls, image_size: ImageSize, *, needs_hand: bool = False) -> "ImageInput":
        """The input of this side, or this (height, width), within the stated limits."""
        if np.shape(image_size) not in [(), (2,)]:
            raise InputError(f"Expected a side or (height, width) as `image_size`: {image_size}.")
        height, width = np.broadcast_to(image_size, 2).tolist()
        for side in (height, width):
            check_range("image_size", side, MIN_IMAGE_SIZE, MAX_IMAGE_SIZE)
        return cls(int(height), int(width), needs_hand=needs_hand)

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.height, self.width, 3)

    @property
    def batch_size(self) -> int:
        # A larger batch of large pictures no longer fits in the processor's cache.
        return 4 if self.height * self.width > _LARGE_PICTURE else 8

    @property
    def sizes(self) -> dict[str, Any]:
        return {"image_size": (self.height, self.width)}

    def decode(self, source: Source) -> np.ndarray:
        return read_picture(source, self.height, self.width)

    def stack(self, decoded: Sequence[np.ndarray]) -> np.ndarray:
        return np.stack([letterbox(picture, self.height, self.width) for picture in decoded])

    def fingerprint(self, decoded: np.ndarray) -> np.ndarray:
        return picture_fingerprint(decoded)

    def covers(self, other: ModelInput) -> bool:
        return other.kind == self.kind and bool(np.less_equal(other.shape, self.shape).all())

    def missing_subject(self, decoded: np.ndarray, found_nothing: bool) -> NoAnswer | None:
        return NO_HAND if self.needs_hand and found_nothing else None
