"""Finding the file that a table's cell names."""

import os
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PurePosixPath

from ..core.errors import InputError
from ..kinds import kinds_named
from .listing import list_files
from .parts import part_named


class Locator:
    """Looks up the files of a table in `folder`, whose own name is `table_name`.

    A cell is a path. Failing that, it may lack the suffix or the first folders, as on Kaggle, or
    have its accents in the other of Unicode's two forms, as files from macOS do.
    """

    def __init__(self, folder: Path, table_name: str) -> None:
        self._folder, self._part = folder, part_named(table_name)

    def find(self, cell: str) -> Path:
        """The file, or if there is none the path at which it should be."""
        given = Path(os.path.expanduser(cell.replace("\\", "/")))
        path = self._folder / given
        if found := in_either_unicode_form(path):
            return found
        if given.is_absolute():
            return path
        ending = _comparable(given.as_posix())
        matches = [
            file
            for file, spellings in self._by_name.get(PurePosixPath(ending).name, [])
            if any(f"/{spelling}".endswith(f"/{ending}") for spelling in spellings)
        ]
        if len(matches) > 1:
            matches = [file for file in matches if self._is_on_own_side(file)] or matches
        if len(matches) > 1:
            raise InputError(
                f'"{cell}" could be {matches[0]} or {matches[1]}. Give whole paths in the table.'
            )
        return matches[0] if matches else path

    def _is_on_own_side(self, file: Path) -> bool:
        folders = file.relative_to(self._folder).parts[:-1]
        return (self._part or "train") in map(part_named, folders)

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[Path, tuple[str, str]]]]:
        """Each file with its path with and without the suffix, under its name in both ways."""
        index = defaultdict(list)
        for file in list_files(self._folder):
            if kinds_named(file.source.name):
                whole = PurePosixPath(_comparable("/".join(file.place)))
                entry = self._folder.joinpath(*file.place), (str(whole), str(whole.with_suffix("")))
                index[whole.name].append(entry)
                index[whole.stem].append(entry)
        return index


def in_either_unicode_form(path: Path) -> Path | None:
    """The file at `path`, whether each name's accents are stored with its letters or apart."""
    if os.path.isfile(path):
        return path
    found = Path()
    for name in path.parts:
        spellings = (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
        found /= next((each for each in spellings if os.path.exists(found / each)), name)
    return found if os.path.isfile(found) else None


def _comparable(text: str) -> str:
    return unicodedata.normalize("NFC", text)
