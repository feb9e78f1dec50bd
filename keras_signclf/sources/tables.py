"""Labelled files listed in a CSV, and labelled pictures in the SIGNS `.h5` files."""

import csv
import io
import re
from pathlib import Path

import charset_normalizer
import numpy as np

from ..core.errors import InputError
from ..core.example import clean_label

Row = tuple[Path, str, str | None]


def read_csv(path: Path) -> list[Row]:
    """The (path, label, group) of each row below the header."""
    text = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise InputError(f"{path} is not text in a known encoding. Save it as CSV UTF-8.")
    lines = io.StringIO(str(text).lstrip("\ufeff"), newline=None).readlines()
    start = next((number for number, line in enumerate(lines) if _is_header(line)), None)
    if start is None:
        raise InputError(f'{path} has no header with the columns "path" and "label". Add one.')
    try:
        delimiter = csv.Sniffer().sniff(lines[start], delimiters=",;\t|").delimiter
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
        header = _columns(next(reader))
        if any(header.count(name) > 1 for name in ("path", "label", "group")):
            raise InputError(f"{path} has two columns of the same name. Remove one.")
        rows = [
            _row(header, cells, path, start + reader.line_num)
            for cells in reader
            if "".join(cells).strip() and _columns(cells) != header
        ]
    except csv.Error as error:
        raise InputError(f"{path} is not a valid CSV ({error}). Check its quotes.") from error
    _refuse_case_variants("labels", {label for _, label, _ in rows}, path)
    _refuse_case_variants("groups", {group for _, _, group in rows if group}, path)
    return rows


def read_hdf5(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The arrays whose names end in `_x` and `_y`."""
    import h5py

    try:
        with h5py.File(path) as file:
            stems = [key[:-1] for key in file if key.endswith("_x") and key[:-1] + "y" in file]
            if len(stems) != 1:
                raise InputError(
                    f"{path} should hold one pair of arrays like train_set_x and train_set_y, "
                    f"but holds: {', '.join(file)}."
                )
            return file[stems[0] + "x"][:], file[stems[0] + "y"][:].ravel()
    except OSError as error:
        raise InputError(f"{path} is not a readable HDF5 file. Get it again.") from error


def _columns(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _is_header(line: str) -> bool:
    return {"path", "label"} <= set(_columns(re.split(r'[,;\t|"]', line)))


def _row(header: list[str], cells: list[str], path: Path, line: int) -> Row:
    if "".join(cells[len(header) :]).strip():
        raise InputError(
            f"{path}, line {line}, has more cells than the header. "
            "Put quotes around a cell that holds the separator."
        )
    row = {name: cell.strip() for name, cell in zip(header, cells, strict=False)}
    for column in ("path", "label"):
        if not row.get(column):
            raise InputError(f"{path}, line {line}, has no {column}. Fill it in or delete the row.")
    file = path.parent / Path(row["path"].replace("\\", "/")).expanduser()
    return file, clean_label(row["label"]), clean_label(row.get("group", "")) or None


def _refuse_case_variants(what: str, values: set[str], path: Path) -> None:
    seen: dict[str, str] = {}
    for value in sorted(values):
        if (other := seen.setdefault(value.casefold(), value)) != value:
            raise InputError(
                f'{path} has the {what} "{other}" and "{value}", which differ only in case. '
                "Spell them alike, or give them different names."
            )
