"""One labelled input, and where its content comes from."""

import hashlib
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path, PurePath
from typing import Any, BinaryIO, Literal

import numpy as np

from .errors import UnreadableFile
from .hashing import sha256

Part = Literal["train", "validation", "test"]
MAX_UNPACKED_BYTES = 1 << 30
BACKGROUND = "background"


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


@dataclass(frozen=True)
class Annotation:
    """A labelled event in a recording, from `start` to `end` in seconds."""

    start: float
    end: float
    label: str


@dataclass(frozen=True, eq=False)
class Recording:
    """A long file, with its `duration` in seconds, its SHA-256 and any annotations."""

    source: "Source"
    duration: float
    digest: str
    annotations: tuple[Annotation, ...] = ()


@dataclass(frozen=True, eq=False)
class Stretch:
    """A part of a recording, from `start` to `end` in seconds, which may be cut for a model."""

    recording: Recording
    start: float
    end: float
    is_window: bool = False

    def __str__(self) -> str:
        return f"{self.recording.source} at {self.start:.2f} s"

    def overlaps(self) -> list[Annotation]:
        """The annotated events that reach into it."""
        return [
            event
            for event in self.recording.annotations
            if event.start < self.end and event.end > self.start and not is_background(event.label)
        ]


Source = Path | zipfile.Path | InMemory | Stretch
"""A file, a file in a zip archive, a value, or a part of one of those. `str` gives its name."""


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
        """What reports call it."""
        return short_name(self.source)


def short_name(source: Source) -> str:
    """The end of the name. A report gets passed on, and needs no path into a home folder."""
    return "/".join(PurePath(str(source)).parts[-2:])


def decoded_value(source: Source) -> Any:
    """The array or image that `source` holds, or None if it is an encoded file."""
    if isinstance(source, InMemory) and not isinstance(source.value, bytes):
        return source.value
    return None


def open_file(source: Source) -> BinaryIO:
    """Opens an encoded file for reading, wherever it is."""
    if isinstance(source, Stretch):
        return open_file(source.recording.source)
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
    if isinstance(source, Stretch):
        place = f"{source.recording.digest} {source.start:.4f} {source.end:.4f}"
        return hashlib.sha256(place.encode()).hexdigest()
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


def by_recording(sources: Iterable[Source]) -> Iterator[tuple[list[Source], list[Stretch]]]:
    """Runs of whole inputs, and of stretches of one recording. One list of each pair is empty.

    To decode each stretch on its own would read all that comes before it again.
    """
    for _, run in groupby(sources, lambda source: getattr(source, "recording", None)):
        members = list(run)
        stretches = [source for source in members if isinstance(source, Stretch)]
        yield [] if stretches else members, stretches


def is_background(class_name: str) -> bool:
    """Whether a class's name says that it holds whatever is none of the other classes."""
    return BACKGROUND in class_name.lower() or class_name.lower().strip("_") == "silence"


def natural_order(text: object) -> tuple[list[Any], str]:
    """A sort key that puts `2` before `10`."""
    pieces = re.split(r"([0-9]+)", str(text))
    return [int(piece) if i % 2 else piece for i, piece in enumerate(pieces)], str(text)


def classes_of(examples: Iterable[Example]) -> tuple[str, ...]:
    """The distinct labels, in natural order."""
    return tuple(sorted({example.label for example in examples}, key=natural_order))
