"""The errors that a user can put right. The command prints them without a traceback."""

import importlib
from collections.abc import Sequence
from numbers import Real
from types import ModuleType

from . import progress


class InputError(ValueError):
    """Data, a path or an option cannot be used. The message names it and the fix.

    It is a `ValueError`, and every fault that a user can put right raises it.

    Examples:
        >>> try:
        ...     ksc.inspect("nowhere")
        ... except ksc.InputError as error:
        ...     print(error)
        nowhere does not exist. Check the path.
    """


class UnreadableFile(InputError):
    """One file cannot be decoded."""

    def __init__(self, name: object, reason: str) -> None:
        super().__init__(f"{name}: {reason}")
        self.name, self.reason = str(name), reason


class HasNoLabels(InputError):
    """The data holds inputs, but nothing that says their classes."""


class WrongKind(InputError):
    """The data holds another kind of input than is needed."""


class DownloadError(InputError):
    """Pretrained weights or sample data cannot be had."""


class RefusedDownload(DownloadError):
    """The server answered, but not with the file that was asked for."""


def check_range(name: str, value: float, low: float, high: float) -> None:
    """Refuses a value of the argument `name` that is not from `low` to `high`."""
    if not isinstance(value, Real) or not low <= value <= high:
        raise InputError(f"Expected `{name}` between {low} and {high}, got {value!r}.")


def handle_unreadable(errors: Sequence[UnreadableFile], total: int, skip_bad: bool) -> None:
    """Lists every unreadable file at once, so that one round of fixes is enough."""
    if not errors:
        return
    listing = progress.itemized(errors)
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
