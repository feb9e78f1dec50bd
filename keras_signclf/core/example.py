"""One labelled input, and where its content comes from."""

import hashlib
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, BinaryIO, Literal

import numpy as np

from .errors import UnreadableFile
from .hashing import sha256

Part = Literal["train", "validation", "test"]
MAX_UNPACKED_BYTES = 1 << 30


@dataclass(frozen=True, eq=False)
class InMemory:
    """An input that is not on disk.

    Attributes:
        value: An array, a Pillow image, or the bytes of a file.
        name: What messages and reports call it.
        sampling_rate: Of an array of samples, in hertz. None means the model's own.
    """

    value: Any
    name: str = "The array"
    sampling_rate: int | None = None

    def __str__(self) -> str:
        return self.name


Source = Path | zipfile.Path | InMemory
"""A file, a file in a zip archive, or a value. `str` gives its name."""


@dataclass(frozen=True, eq=False)
class Example:
    """An input with its label.

    Attributes:
        source: Where its content is.
        kind: The name of its kind, such as "sound".
        label: Its class.
        group: The speaker, signer or recording that it shares with other examples.
        part: The side of a split that the user put it on.
    """

    source: Source
    kind: str
    label: str
    group: str | None = None
    part: Part | None = None

    @property
    def name(self) -> str:
        """What messages and reports call it: a file's path, or an array's position."""
        return str(self.source)

    @property
    def short_name(self) -> str:
        """The end of the name. A report gets passed on, and needs no path into a home folder."""
        return "/".join(PurePath(self.name).parts[-2:])


def decoded_value(source: Source) -> Any:
    """The array or image that `source` holds, or None if it is an encoded file."""
    if isinstance(source, InMemory) and not isinstance(source.value, bytes):
        return source.value
    return None


def open_file(source: Source) -> BinaryIO:
    """Opens an encoded file for reading, wherever it is."""
    if isinstance(source, InMemory):
        return io.BytesIO(source.value)
    if isinstance(source, zipfile.Path):
        return io.BytesIO(_unpack(source))
    try:
        return source.open("rb")
    except OSError as error:
        raise UnreadableFile(source, f"{error.strerror}.") from error


def digest_of(source: Source) -> str:
    """The SHA-256 of a file's bytes or an array's values."""
    value = decoded_value(source)
    if value is not None:
        return hashlib.sha256(np.asarray(value).tobytes()).hexdigest()
    with open_file(source) as file:
        return sha256(file)


def _unpack(member: zipfile.Path) -> bytes:
    try:
        with member.open("rb") as file:
            content = file.read(MAX_UNPACKED_BYTES + 1)
    except Exception as error:  # Each method of compression has errors of its own.
        raise UnreadableFile(member, f"it cannot be unpacked ({error}).") from error
    if len(content) > MAX_UNPACKED_BYTES:
        raise UnreadableFile(member, "it is over the limit of 1 GB in an archive. Unpack it.")
    return content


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
    """The distinct labels, in natural order."""
    return tuple(sorted({example.label for example in examples}, key=natural_order))
