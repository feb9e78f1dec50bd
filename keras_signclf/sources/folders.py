"""Labelled files in folders: one for each class, or a pattern in their names."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from ..core import progress
from ..core.errors import InputError
from ..core.example import Example, Part, clean_label, natural_order
from ..kinds.registry import Kind, kind_of

_PARTS: dict[Part, str] = {
    "train": "train(ing)?",
    "validation": "(val|valid|validation|dev)",
    "test": "test(ing)?",
}
_CLUTTER = {"__MACOSX", "@eaDir", "__pycache__", "Thumbs.db", "desktop.ini"}


def list_files(folder: Path) -> list[Path]:
    """Every visible file below `folder`, in natural order."""
    return list(_walk(folder, frozenset()))


def read_folder(
    root: Path, labels: str | None, kind: Kind | None, known_classes: Collection[str]
) -> list[Example]:
    kind, paths = _media_files(root, kind)
    places = {path: path.relative_to(root).parts for path in paths}
    places = _unwrap(places, known_classes)
    parts = _parts({place[0] for place in places.values() if len(place) > 1}, known_classes)
    examples, loose = [], []
    for path, place in places.items():
        part = parts.get(place[0])
        folders = place[1:-1] if part else place[:-1]
        if labels is not None:
            label = match_name(labels, path, "labels")
        elif folders:
            label = clean_label(folders[0])
        else:
            loose.append(path)
            continue
        examples.append(Example(path, str(path), kind, label, part=part))
    if not examples:
        raise InputError(
            f"{root} has no class folders. Put each class's files in a folder of its own, or "
            f"take labels from names like {loose[0].name}: --labels '^([^_]+)_' (labels=)."
        )
    _note_left_out(loose, "outside the class folders")
    return examples


def match_name(pattern: str, path: Path, option: str) -> str:
    """The first group of `pattern`, or all that it matches, in the file's name or else path."""
    try:
        match = re.search(pattern, path.name) or re.search(pattern, path.as_posix())
    except re.error as error:
        raise InputError(f"--{option} {pattern} is no regular expression: {error}.") from error
    text = match and match.group(1 if match.re.groups else 0)
    if not text:
        raise InputError(f"--{option} {pattern} does not match {path}. Change one of them.")
    return clean_label(text)


def _walk(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in ancestors:  # A link that leads back up.
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: natural_order(entry.name))
    except OSError as error:
        raise InputError(f"Cannot list {folder}: {error.strerror}.") from error
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _CLUTTER:
            continue
        if os.path.isdir(entry):
            yield from _walk(folder / entry.name, ancestors | {real})
        else:
            yield folder / entry.name


def _media_files(root: Path, kind: Kind | None) -> tuple[Kind, list[Path]]:
    files = list_files(root)
    counts = Counter(found for path in files if (found := kind_of(path)))
    if not counts:
        raise InputError(f"{root} holds no sounds or pictures. Check the path.")
    commonest, count = counts.most_common(1)[0]
    if kind is None and count < 2 / 3 * counts.total():
        raise InputError(
            f"{root} holds {counts['sound']} sounds and {counts['picture']} pictures. "
            "A model takes one kind: move the others away."
        )
    wanted = kind if kind in counts and kind else commonest
    _note_left_out([path for path in files if kind_of(path) != wanted], f"other than {wanted}s")
    return wanted, [path for path in files if kind_of(path) == wanted]


def _unwrap(
    places: dict[Path, tuple[str, ...]], known_classes: Collection[str]
) -> dict[Path, tuple[str, ...]]:
    """Steps into a lone outer folder, such as unpacking an archive leaves."""
    while True:
        nested = {path: place for path, place in places.items() if len(place) > 1}
        tops = {clean_label(place[0]) for place in nested.values()}
        is_lone = len(tops) == 1 and not tops & set(known_classes)
        if not is_lone or any(len(place) < 3 for place in nested.values()):
            return places
        places = places | {path: place[1:] for path, place in nested.items()}


def _parts(folders: set[str], known_classes: Collection[str]) -> dict[str, Part]:
    """Maps `train`, `val` and `test` folders to parts, unless they are among the classes."""
    parts = {
        folder: part
        for folder in folders - set(known_classes)
        for part, pattern in _PARTS.items()
        if re.fullmatch(pattern + r"([-_ ].+|set|data)?", folder, re.IGNORECASE)
    }
    sides = set(parts.values())
    if "train" not in sides or len(sides) < 2:
        return {}
    if others := sorted(folders - set(parts)):
        raise InputError(
            f'The folders {", ".join(sorted(parts))} look like a split, but "{others[0]}" is '
            "beside them. Move it away, or give the training folder itself."
        )
    return parts


def _note_left_out(paths: list[Path], why: str) -> None:
    if paths:
        progress.note(f"Left out {progress.counted(len(paths), 'file')} {why}, such as {paths[0]}.")
