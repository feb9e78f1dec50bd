"""The errors that a user can put right. The command prints them without a traceback."""

import importlib
from collections.abc import Sequence
from types import ModuleType

from . import progress


class InputError(ValueError):
    """Data, a path or an option cannot be used. The message names it and the fix."""


class UnreadableFile(InputError):
    """One file cannot be decoded."""

    def __init__(self, name: object, reason: str) -> None:
        super().__init__(f"{name}: {reason}")
        self.name, self.reason = str(name), reason


class DownloadError(InputError):
    """Pretrained weights or sample data cannot be had."""


def handle_unreadable(errors: Sequence[UnreadableFile], total: int, skip_bad: bool) -> None:
    """Lists every unreadable file at once, so that one round of fixes is enough."""
    if not errors:
        return
    listing = "\n".join(f"  {error}" for error in errors)
    if len(errors) == total:
        raise InputError(f"Cannot read any of the files:\n{listing}")
    if not skip_bad:
        raise InputError(
            f"Cannot read {len(errors)} of the {total} files:\n{listing}\n"
            "Fix or remove them, or go on without them: --skip-bad (skip_bad=True)."
        )
    progress.note(f"Skipped {progress.counted(len(errors), 'unreadable file')}:\n{listing}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Imports an optional dependency, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f'This needs the "{extra}" extra ({error}). Run: pip install "keras-signclf[{extra}]"'
        ) from error
