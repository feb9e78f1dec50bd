"""Telling the folders of a split, such as `train/` and `words_test/`, from those of classes."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from ..core.errors import InputError
from ..core.example import Part, clean_label

Folders = tuple[str, ...]

_WORDS: dict[str, Part] = {
    "train": "train",
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "validation": "validation",
    "dev": "validation",
    "test": "test",
    "testing": "test",
    "eval": "test",
    "evaluation": "test",
    "holdout": "test",
    "heldout": "test",
}
_FILLERS = {"set", "data", "dataset", "split", "files", "images", "photos", "audio", "clips"}
_ALSO_USUAL_CLASSES = {"valid", "dev"}


def part_named(name: str) -> Part | None:
    """The side of a split that a folder's name or a table's cell mentions."""
    parts = {_WORDS[word] for word in _words(name) if word in _WORDS}
    return parts.pop() if len(parts) == 1 else None


def take_out_parts(
    places: Sequence[Folders], known_classes: Collection[str], has_pattern: bool
) -> list[tuple[Folders, Part | None]]:
    """Each file's folders without the one that names its side of a split, and that side.

    Args:
        places: The folders that each file lies in, from the outermost.
        known_classes: Names that stand for classes, whatever they sound like.
        has_pattern: Whether labels come from a pattern, so that files need no class folder.
    """
    children: dict[Folders, set[str]] = defaultdict(set)
    for folders in set(places):
        for depth, name in enumerate(folders):
            children[folders[:depth]].add(name)
    parts = {
        (*parent, name): part
        for parent, names in children.items()
        for name, part in _parts_among(parent, names, children, known_classes, has_pattern).items()
    }

    def without_part(folders: Folders) -> tuple[Folders, Part | None]:
        for depth in range(len(folders)):
            if part := parts.get(folders[: depth + 1]):
                inner = folders[depth + 1 :]
                if inner[:1] == folders[depth : depth + 1] and len(inner) > 1:  # "train/train/".
                    inner = inner[1:]
                return folders[:depth] + inner, part
        return folders, None

    return [without_part(folders) for folders in places]


def _parts_among(
    parent: Folders,
    names: set[str],
    children: dict[Folders, set[str]],
    known_classes: Collection[str],
    has_pattern: bool,
) -> dict[str, Part]:
    """Which of the folders `names`, which lie side by side in `parent`, are sides of a split."""
    candidates = [name for name in names if clean_label(name) not in known_classes]
    named = {name: part for name in candidates if (part := part_named(name))}
    held_out = {name: part for name, part in named.items() if part != "train"}
    others = names - set(named)
    if not held_out:  # A train is a class like any other, unless there is something to test on.
        return {}
    if len(held_out) < len(named):
        if others and not has_pattern:
            raise InputError(
                f'The folders {", ".join(sorted(named))} look like a split, but "{min(others)}" '
                "is beside them. Move it away, or give the training folder itself."
            )
        return named

    parts: dict[str, Part] = {}
    for name, part in held_out.items():
        words = set(_words(name)) - _FILLERS
        is_plain = words <= _WORDS.keys() and not words & _ALSO_USUAL_CLASSES
        holds_the_classes = bool(children.get((*parent, name), set()) & others)
        if holds_the_classes or (is_plain and (has_pattern or parent)):
            parts[name] = part
        elif is_plain and others:
            raise InputError(
                f'The folder "{name}" could be a class or hold {part} files. If it is a class, '
                f"rename it. If not, move it away or sort its files into class folders."
            )
    return parts


def _words(name: str) -> list[str]:
    """Such as ["words", "test", "set"] for "WordsTestset2" or "words_test_set"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower().replace("held_out", "heldout")
    spaced = re.sub(r"(?<=[a-z])(dataset|data|set)(?![a-z])", r" \1", spaced)
    return re.findall(r"[^\W\d_]+", spaced)
