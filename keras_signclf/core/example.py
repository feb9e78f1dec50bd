"""One labelled sound or picture."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..kinds.picture.files import PictureInfo, describe_picture
from ..kinds.registry import Kind, Source
from ..kinds.sound.files import SoundInfo, describe_sound
from .downloading import sha256
from .errors import InputError

Part = Literal["train", "validation", "test"]


@dataclass(frozen=True, eq=False)
class Example:
    """A file or an array with its label.

    Attributes:
        name: What messages and reports call it: a file's path, or an array's position.
        group: The speaker, signer or recording that it shares with other examples.
        part: The side of a split that the user put it on.
    """

    source: Source
    name: str
    kind: Kind
    label: str
    group: str | None = None
    part: Part | None = None

    def describe(self, sampling_rate: int | None = None) -> SoundInfo | PictureInfo:
        """Its size and format. `sampling_rate` is that of an array, which has none of its own."""
        source = self.source
        if not isinstance(source, np.ndarray):
            return describe_sound(source) if self.kind == "sound" else describe_picture(source)
        if self.kind == "picture":
            return PictureInfo(source.shape[1], source.shape[0], 3, "array")
        if sampling_rate is None:
            raise InputError("Arrays of samples carry no rate. Pass `sampling_rate`.")
        return SoundInfo(sampling_rate, len(source) / sampling_rate, 1, "array")

    def digest(self) -> str:
        if isinstance(self.source, np.ndarray):
            return hashlib.sha256(self.source.tobytes()).hexdigest()
        return sha256(self.source)


def clean_label(label: object) -> str:
    """The same text however it was typed: macOS stores accents apart from their letters."""
    if isinstance(label, bytes):
        label = label.decode()
    if isinstance(label, float | np.floating) and float(label).is_integer():
        label = int(label)
    text = str(label).encode(errors="backslashreplace").decode()
    return unicodedata.normalize("NFC", text.strip())


def natural_order(text: object) -> tuple[list[Any], str]:
    """A sort key that puts `2` before `10`."""
    pieces = re.split(r"([0-9]+)", str(text))
    return [int(piece) if i % 2 else piece for i, piece in enumerate(pieces)], str(text)


def classes_of(examples: Iterable[Example]) -> tuple[str, ...]:
    return tuple(sorted({example.label for example in examples}, key=natural_order))
