"""Labels and groups that a regular expression finds in files' names."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from ..core.errors import InputError
from ..core.example import clean_label, natural_order
from ..core.progress import listed

_USUAL_PATTERNS = (
    r"^([^_]+)_",
    r"^([^-]+)-",
    r"^([^\W\d_]+)",
    r"_([^_]+)\.\w+$",
    r"-([^-]+)\.\w+$",
    r"^[^_]+_([^_]+)_",
)
_MIN_FILES_IN_A_CLASS = 2


def match_name(pattern: str, name: str, option: str) -> str:
    """The first group of `pattern`, or all that it matches, in a file's name or else its path."""
    try:
        text = _search(pattern, PurePath(name).name) or _search(pattern, PurePath(name).as_posix())
    except re.error as error:
        raise InputError(f"--{option} {pattern} is no regular expression: {error}.") from error
    if not text:
        raise InputError(f"--{option} {pattern} does not match {name}. Change one of them.")
    return text


def suggest_labels(names: Sequence[str]) -> str | None:
    """An option that does sort these file names into classes, and the classes that it gives."""
    for pattern in _USUAL_PATTERNS:
        labels = [_search(pattern, name) for name in names]
        classes = sorted(set(labels), key=natural_order)
        if all(labels) and 2 <= len(classes) <= len(names) / _MIN_FILES_IN_A_CLASS:
            return f"--labels '{pattern}' (labels=) gives the classes {listed(classes)}"
    return None


def _search(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    return clean_label(match.group(1 if match.re.groups else 0) or "") if match else ""
