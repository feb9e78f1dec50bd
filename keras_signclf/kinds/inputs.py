"""How a file becomes a model's input.

`decode` gives the smallest array that holds all that the model will see, which is what a data
set keeps. `stack` pads and enlarges such arrays into a batch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..core.errors import InputError
from .picture.files import letterbox, read_picture
from .registry import Kind, Source
from .sound.files import MAX_SAMPLING_RATE, MIN_SAMPLING_RATE, read_sound, to_mono

MIN_DURATION, MAX_DURATION = 0.05, 30
MIN_IMAGE_SIZE, MAX_IMAGE_SIZE = 8, 1024
_MAX_CLIPS_AT_ONCE, _MAX_SECONDS_AT_ONCE = 16, 16


@dataclass(frozen=True)
class AudioInput:
    """Mono samples in -1..1. A longer clip keeps its loudest part; a shorter one ends in zeros."""

    kind: ClassVar[Kind] = "sound"
    sampling_rate: int
    num_samples: int
    fit: str = "loudest_part"
    remove_offset: bool = False

    @classmethod
    def lasting(cls, sampling_rate: int, duration: float, **options: bool) -> "AudioInput":
        check_range("sampling_rate", sampling_rate, MIN_SAMPLING_RATE, MAX_SAMPLING_RATE)
        check_range("duration", duration, MIN_DURATION, MAX_DURATION)
        return cls(int(sampling_rate), round(sampling_rate * duration), cls.fit, **options)

    @property
    def duration(self) -> float:
        return self.num_samples / self.sampling_rate

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.num_samples,)

    @property
    def batch_size(self) -> int:
        """How many to run at once. More would cost memory, and gain no speed."""
        return int(np.clip(_MAX_SECONDS_AT_ONCE / self.duration, 1, _MAX_CLIPS_AT_ONCE))

    def decode(self, source: Source) -> np.ndarray:
        """An array is taken to be at `sampling_rate` already."""
        if isinstance(source, np.ndarray):
            samples = to_mono(source)
        else:
            samples = read_sound(source, self.sampling_rate)
        if self.remove_offset and len(samples):
            samples = samples - samples.mean()
        return loudest_part(samples, self.num_samples)

    def stack(self, clips: Sequence[np.ndarray]) -> np.ndarray:
        batch = np.zeros((len(clips), self.num_samples), np.float32)
        for row, clip in zip(batch, clips, strict=True):
            row[: len(clip)] = clip
        return batch


@dataclass(frozen=True)
class ImageInput:
    """RGB pixels in 0..255. The whole picture is scaled to fit, never cropped or stretched."""

    kind: ClassVar[Kind] = "picture"
    batch_size: ClassVar[int] = 8
    height: int
    width: int
    fit: str = "letterbox"
    needs_hand: bool = False

    @classmethod
    def square(cls, image_size: int, **options: bool) -> "ImageInput":
        check_range("image_size", image_size, MIN_IMAGE_SIZE, MAX_IMAGE_SIZE)
        return cls(int(image_size), int(image_size), cls.fit, **options)

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.height, self.width, 3)

    def decode(self, source: Source) -> np.ndarray:
        return read_picture(source, self.height, self.width)

    def stack(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        return np.stack([letterbox(picture, self.height, self.width) for picture in pictures])


ModelInput = AudioInput | ImageInput


def loudest_part(samples: np.ndarray, length: int) -> np.ndarray:
    """The `length` samples with the most energy, with a short sound in their middle."""
    if len(samples) <= length:
        return samples
    total = np.concatenate([[0], np.cumsum(np.square(samples), dtype=np.float64)])
    energy = total[length:] - total[:-length]
    # Every window that holds the whole sound is about equally loud: take the middle one.
    best = int(energy.argmax())
    worse = np.concatenate([[True], energy < 0.99 * energy[best], [True]])
    start = best + (int(worse[best + 1 :].argmax()) - int(worse[best + 1 :: -1].argmax())) // 2
    return samples[start : start + length].copy()


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"Expected `{name}` between {low} and {high}, got {value}.")
