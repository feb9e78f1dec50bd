"""Labelled files that a CSV or a pandas table lists."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import charset_normalizer

from ..core.errors import InputError
from ..core.example import Part, clean_label
from .locating import Locator
from .parts import part_named
from .rows import Row
from .times import find_time_columns

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")

# Each column's usual names, the most telling first.
_PATHS = (
    "path", "filepath", "imagepath", "audiopath", "filename", "fname", "file", "slicefilename",
    "imagename", "image", "img", "audio", "imageid", "beginpath", "beginfile", "recording", "id",
)  # fmt: skip
_LABELS = (
    "label", "labels", "classname", "class", "category", "species", "target", "annotation",
    "eventlabel",
)  # fmt: skip
_SPLITS = ("split", "subset", "set", "partition", "usage")


@dataclass(frozen=True)
class _Columns:
    """The positions of the columns that matter."""

    path: int
    label: int
    group: int | None
    split: int | None


def is_table(data: object) -> bool:
    """Whether this is a pandas table."""
    return hasattr(data, "columns") and hasattr(data, "itertuples")


def read_csv(path: Path) -> list[Row]:
    """The rows below the header."""
    lines = text_lines(path.read_bytes(), path)
    start = _header_line(lines)
    if start is None:
        raise InputError(f'{path} has no header with the columns "path" and "label". Add one.')
    try:
        delimiter = csv.Sniffer().sniff(lines[start], delimiters=",;\t|").delimiter
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
        header = next(reader)
        records = [
            (f"line {start + reader.line_num}", [cell.strip() or None for cell in cells])
            for cells in reader
            if plain_names(cells) != plain_names(header)
        ]
    except csv.Error as error:
        raise InputError(f"{path} is not a valid CSV ({error}). Check its quotes.") from error
    return _read_rows(header, records, str(path), Locator(path.parent, path.stem))


def text_lines(content: bytes, name: object) -> list[str]:
    """The lines of a text file, in any encoding that a spreadsheet saves."""
    text = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise InputError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    return io.StringIO(str(text).lstrip("\ufeff"), newline=None).readlines()


def read_table(table: Any) -> list[Row]:
    """The rows of a pandas table. Its paths start at the working folder."""
    cells = table.astype(object).where(table.notna(), None)
    records = [(f"row {index}", values) for index, *values in cells.itertuples(name=None)]
    return _read_rows(list(map(str, table.columns)), records, "The table", None)


def input_column(table: Any) -> Any:
    """The column of a pandas table that holds the inputs."""
    position = _position(plain_names(map(str, table.columns)), _PATHS)
    if position is None:
        raise InputError('The table has no column "path". Give the column of inputs itself.')
    return table.iloc[:, position]


def _read_rows(
    header: list[str],
    records: Sequence[tuple[str, list[Any]]],
    where: str,
    locator: Locator | None,
) -> list[Row]:
    records = [(place, cells) for place, cells in records if any(c is not None for c in cells)]
    for place, cells in records:
        if any(cell is not None for cell in cells[len(header) :]):
            raise InputError(
                f"{where}, {place}, has more cells than the header. "
                "Put quotes around a cell that holds the separator."
            )
        cells += [None] * (len(header) - len(cells))
    columns = _find_columns(header, [cells for _, cells in records], where)
    rows = [_read_row(cells, columns, f"{where}, {place},", locator) for place, cells in records]
    if times := find_time_columns(plain_names(header), where):
        spans = [times.read(cells, f"{where}, {place},") for place, cells in records]
        rows = [row._replace(span=span) for row, span in zip(rows, spans, strict=True)]
    refuse_case_variants("labels", {row.label for row in rows}, where)
    refuse_case_variants("groups", {row.group for row in rows if row.group}, where)
    return rows


def _read_row(cells: list[Any], columns: _Columns, where: str, locator: Locator | None) -> Row:
    for name, position in (("path", columns.path), ("label", columns.label)):
        if cells[position] is None:
            raise InputError(f"{where} has no {name}. Fill it in or delete the row.")
    group = None if columns.group is None else cells[columns.group]
    part: Part | None = None
    if columns.split is not None and not (part := part_named(str(cells[columns.split]))):
        raise InputError(
            f'{where} has the split "{cells[columns.split] or ""}". '
            'Write "train", "validation" or "test" there, or remove the column.'
        )
    source = locator.find(cells[columns.path]) if locator else cells[columns.path]
    label = clean_label(cells[columns.label])
    return Row(source, label, None if group is None else clean_label(group), part)


def plain_names(names: Iterable[str]) -> list[str]:
    """Such as "filename" for "File Name" or "file_name"."""
    return [re.sub(r"[\W_]", "", name.lower()) for name in names]


def _position(names: list[str], wanted: Iterable[str]) -> int | None:
    return next((names.index(name) for name in wanted if name in names), None)


def _path_and_label(names: list[str]) -> tuple[int, int] | None:
    path, label = _position(names, _PATHS), _position(names, _LABELS)
    named = [position for position, name in enumerate(names) if name]
    if path is not None and label is None and len(named) == 2:  # Such as "id,breed".
        (label,) = set(named) - {path}
        label = None if names[label] in (*_PATHS, *_SPLITS, "group") else label
    return None if path is None or label is None else (path, label)


def _header_line(lines: list[str]) -> int | None:
    """A line that names both columns goes before a title that only could be a header."""
    found = []
    for number, line in enumerate(lines):
        names = plain_names(re.split(r"[,;\t|]", line))
        if _path_and_label(names):
            if _position(names, _LABELS) is not None:
                return number
            found.append(number)
    return found[0] if found else None


def _find_columns(header: list[str], rows: list[list[Any]], where: str) -> _Columns:
    names = plain_names(header)
    found = _path_and_label(names)
    if found is None:
        raise InputError(f'{where} needs the columns "path" and "label". Rename those it has.')
    split = _position(names, _SPLITS)
    # Only "split" is sure to mean one: a "set" may be anything.
    if split is not None and names[split] != "split":
        split = split if any(part_named(str(cells[split])) for cells in rows) else None
    columns = _Columns(*found, _position(names, ["group"]), split)
    if any(at is not None and names.count(names[at]) > 1 for at in vars(columns).values()):
        raise InputError(f"{where} has two columns of the same name. Remove one.")
    return columns


def refuse_case_variants(what: str, values: set[str], where: str) -> None:
    """Refuses two `values` that were probably meant to be one."""
    seen: dict[str, str] = {}
    for value in sorted(values):
        other = seen.setdefault(value.casefold(), value)
        if other != value:
            raise InputError(
                f'{where} has the {what} "{other}" and "{value}", which differ only in case. '
                "Spell them alike, or give them different names."
            )
