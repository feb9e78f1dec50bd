"""Writing files so that a failure or a kill leaves the earlier file whole."""

import errno
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
    try:
        target = _follow_links(path)
        if target.is_dir():
            raise InputError(f"{path} is a folder. Give the output a file's name.")
        folder = next(parent for parent in target.parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _unwritable(path, error) from error


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a draft path, which takes the place of `path` only if the block succeeds."""
    try:
        target = _follow_links(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        # Not in a temporary folder: on Windows the file would keep its owner-only rights.
        draft = target.with_name(f".signclf-{secrets.token_hex(8)}{Path(path).suffix}")
        try:
            if target.is_file():  # A private file's draft is private from its first byte.
                draft.touch(target.stat().st_mode | 0o600)
            yield draft
            if draft.is_file():
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            os.replace(draft, target)
        finally:
            _discard(draft)
    except OSError as error:
        raise _unwritable(path, error) from error


def write_text(path: PathLike, text: str) -> None:
    """Writes UTF-8 text by way of a draft."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")


@contextmanager
def using_temporary_folder() -> Iterator[None]:
    """Names the temporary folder when writing to it fails, as the system's error does not."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise InputError(
            f"The temporary folder {tempfile.gettempdir()} is full ({error.strerror}). "
            "Free some space there, or set TMPDIR to a folder on a larger disk."
        ) from error


def _follow_links(path: PathLike) -> Path:
    with suppress(FileNotFoundError):
        os.stat(path)  # Raises for links that lead in a circle, which `realpath` accepts.
    return Path(os.path.realpath(path))


def _discard(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft)
    else:
        draft.unlink(missing_ok=True)


def _unwritable(path: PathLike, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {error.strerror or error}. Choose another place.")
