"""The visible files in a folder or a zip archive."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from ..core.example import natural_order

_CLUTTER = {"__MACOSX", "@eaDir", "__pycache__", "Thumbs.db", "desktop.ini"}
_NAME_IS_UTF8 = 0x800


@dataclass(frozen=True)
class ListedFile:
    """A file, and its `place`: the folders below the root, then its own name."""

    source: Path | zipfile.Path
    place: tuple[str, ...]


def holds_files(path: Path) -> bool:
    """Whether `list_files` can list this path."""
    return path.is_dir() or path.suffix.lower() == ".zip"


def list_files(root: Path) -> list[ListedFile]:
    """Every visible file in a folder or an archive, at any depth, in natural order."""
    return list(_walk(root, (), frozenset())) if root.is_dir() else _list_archive(root)


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name not in _CLUTTER


def _walk(folder: Path, place: tuple[str, ...], ancestors: frozenset[Path]) -> Iterator[ListedFile]:
    real = folder.resolve()
    if real in ancestors:  # A link that leads back up.
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: natural_order(entry.name))
    except OSError as error:
        raise InputError(f"Cannot list {folder}: {error.strerror}.") from error
    for entry in entries:
        if not _is_visible(entry.name):
            continue
        if os.path.isdir(entry):
            yield from _walk(folder / entry.name, (*place, entry.name), ancestors | {real})
        else:
            yield ListedFile(folder / entry.name, (*place, entry.name))


def _list_archive(path: Path) -> list[ListedFile]:
    try:
        archive = zipfile.ZipFile(path)  # It closes with the last file that refers to it.
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is not a whole zip archive. Get it again.") from error
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error
    files = []
    for member in archive.infolist():
        place = tuple(part for part in _name_of(member).split("/") if part not in ("", "."))
        if not member.is_dir() and all(map(_is_visible, place)):
            files.append(ListedFile(zipfile.Path(archive, member.filename), place))
    return sorted(files, key=lambda file: [natural_order(part) for part in file.place])


def _name_of(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _NAME_IS_UTF8:  # macOS writes UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")
