"""Inputs and labels that a program holds: two columns, or rows."""

import io
import os
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ..core.errors import HasNoLabels, InputError
from ..core.example import InMemory, Part, Source, Stretch, clean_label
from ..kinds import kind_of
from .locating import in_either_unicode_form
from .times import Span

_LABEL_SHARE = 0.5  # In a one-hot row, which may be smoothed, of its highest value.


class Row(NamedTuple):
    """An example as a table or a program gives it. `input` is a path or a value."""

    input: Any
    label: str
    group: str | None = None
    part: Part | None = None
    span: Span | None = None


def is_one_input(value: object) -> bool:
    """Whether this is a path, a file's bytes, an open file or a Pillow image."""
    kinds = (str, os.PathLike, bytes, bytearray, memoryview, Image.Image)
    return isinstance(value, kinds) or hasattr(value, "read")


def as_source(value: Any, name: str, sampling_rate: int | None = None) -> Source:
    """The one rule by which every verb takes an input. `name` is for one that has no path."""
    if isinstance(value, InMemory | zipfile.Path | Stretch):
        return value
    if isinstance(value, str | os.PathLike):
        path = Path(value)
        return path if str(path).isascii() else in_either_unicode_form(path) or path
    if isinstance(value, Image.Image):
        return InMemory(value, name)
    if isinstance(value, io.TextIOBase):
        raise InputError(f'{name} is a file that is open as text. Open it with the mode "rb".')
    if hasattr(value, "read"):
        if getattr(value, "seekable", bool)():  # A buffer that was just written is at its end.
            value.seek(0)
        value = value.read()
    if isinstance(value, bytes | bytearray | memoryview):
        return InMemory(bytes(value), name)
    try:
        return InMemory(np.asarray(value), name, sampling_rate)
    except ValueError as error:
        raise InputError(f"{name} is neither a file nor an array: {error}") from error


def read_rows(data: Any) -> list[Row]:
    """The rows of `(inputs, labels)`, or of `(input, label)` and `(input, label, group)` pairs."""
    is_two_columns = isinstance(data, tuple | list) and len(data) == 2 and not _is_row(data[0])
    if is_two_columns and not any(map(is_one_input, data)):
        inputs, labels = data[0], plain_labels(data[1])
        if len(inputs) != len(labels):
            raise InputError(
                f"Got {len(inputs)} inputs but {len(labels)} labels. Give one for each."
            )
        rows = list(zip(inputs, labels, strict=True))
    else:
        rows = list(data) if isinstance(data, Iterable) else [data]
        if not all(map(_is_row, rows)):
            raise HasNoLabels("Expected a path, (inputs, labels) or (input, label) pairs as data.")
    return [_checked(number, *row) for number, row in enumerate(rows)]


def plain_labels(labels: Any) -> np.ndarray:
    """One label for each row, also from a column or from one-hot rows."""
    labels = np.asarray(labels)
    if labels.ndim == 1:
        return labels
    if labels.ndim != 2:
        raise InputError(f"Expected a label or a one-hot row for each input, got {labels.shape}.")
    if labels.shape[1] == 1:
        return labels[:, 0]
    highest = labels.max(axis=1, keepdims=True)
    counts = ((labels > 0) & (labels >= _LABEL_SHARE * highest)).sum(axis=1)
    if len(faulty := np.flatnonzero(counts != 1)):
        raise InputError(
            f"Row {faulty[0]} of the one-hot labels marks {counts[faulty[0]]} classes, and each "
            f"input needs exactly one. Fix or drop the {len(faulty)} such rows."
        )
    return labels.argmax(axis=1)


def _checked(number: int, value: Any, label: Any, group: Any = None) -> Row:
    if label is None or label != label or not clean_label(label):  # NaN differs from itself.
        raise InputError(f"Row {number} of the data has no label. Fill it in or drop the row.")
    return Row(value, clean_label(label), None if group is None else clean_label(group))


def _is_row(row: Any) -> bool:
    """Whether this is (input, label) or (input, label, group), and not a list of inputs."""
    if not isinstance(row, tuple | list) or len(row) not in (2, 3):
        return False
    if isinstance(row[1], str | bytes):
        return not kind_of(as_source(row[1], "A label"))
    return row[1] is None or np.isscalar(row[1])
