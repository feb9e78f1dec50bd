"""Writing files so that a failure or a kill leaves the earlier file whole."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike | None, *suffixes: str) -> None:
    """Refuses, before any work is done, a path that could not be written afterwards."""
    if path is None:
        return
    path = Path(path)
    if path.suffix not in suffixes:
        raise InputError(f"{path} must end in {' or '.join(suffixes)}. Rename the output.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the output a file's name.")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _unwritable(path, error) from error


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a draft path, which takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".signclf-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            yield draft
            if draft.is_file():
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            os.replace(draft, target)
    except OSError as error:
        raise _unwritable(path, error) from error


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")


def _unwritable(path: PathLike, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {error.strerror or error}. Choose another place.")
