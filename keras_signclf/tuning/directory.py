"""The record of what a directory's search is of."""

import json
from pathlib import Path
from typing import Any

from ..core.description import check_version
from ..core.errors import InputError
from ..core.writing import write_text

FORMAT_VERSION = 3
PROJECT = "signclf_search"
_RECORD = Path(PROJECT, "search.json")


def stored_setup(directory: Path) -> dict[str, Any] | None:
    """The record of the search in `directory`, if it holds one."""
    if not (directory / _RECORD).exists():
        return None
    try:
        stored = json.loads((directory / _RECORD).read_text(encoding="utf-8"))
        check_version(stored["format_version"], FORMAT_VERSION)
    except (ValueError, KeyError) as error:
        raise InputError(f"Cannot resume from {directory}. {error}") from error
    return stored


def claim_directory(directory: Path, setup: dict[str, Any]) -> None:
    """Records `setup`, or refuses a directory that holds another search."""
    if (stored := stored_setup(directory)) is None:
        if any((project := directory / PROJECT).glob("[!.]*")):
            raise InputError(f"{project} holds files that are not a search. Use another directory.")
        write_text(directory / _RECORD, json.dumps({"format_version": FORMAT_VERSION, **setup}))
    elif changed := [name for name, value in setup.items() if stored.get(name) != value]:
        raise InputError(
            f"{directory} holds a search that differs in its {' and '.join(changed)}. "
            "Use another directory, or repeat the same command to resume."
        )
