"""Labelled files in a folder or an archive: a folder for each class, or a pattern in the names."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from ..core import progress
from ..core.errors import HasNoLabels, InputError
from ..core.example import Example, Source, clean_label, natural_order
from ..kinds import kinds_of
from ..kinds.registry import any_kind
from .listing import ListedFile
from .nesting import class_depth
from .parts import Folders, take_out_parts
from .patterns import match_name, suggest_labels

_MIN_SHARE_OF_ONE_KIND = 2 / 3
_MIN_SHARE_NESTED = 0.9


def read_folder(
    root: Path,
    files: list[ListedFile],
    labels: str | None,
    groups: str | None,
    kind: str | None,
    known_classes: Collection[str],
) -> list[Example]:
    """The examples among the `files` of `root`. `labels` and `groups` are the user's patterns."""
    kind, files = _files_of_one_kind(root, files, kind)
    places = _unwrap([tuple(map(clean_label, file.place[:-1])) for file in files], known_classes)
    located = take_out_parts(places, known_classes, labels is not None)
    examples, class_folders, loose = [], [], []
    for file, (folders, part) in zip(files, located, strict=True):
        if labels is not None:
            label = match_name(labels, str(file.source), "labels")
            examples.append(Example(file.source, kind, label, part=part))
        elif folders:
            examples.append(Example(file.source, kind, folders[0], part=part))
            class_folders.append(folders)
        else:
            loose.append(file)
    if not examples:
        advice = "Put each class's files in a folder of its own"
        if suggestion := suggest_labels([file.place[-1] for file in loose]):
            raise HasNoLabels(
                f"{root} has no class folders. {advice}, or use the names: {suggestion}."
            )
        raise HasNoLabels(f"{root} has no class folders. {advice}, or list them in a CSV.")
    _note_left_out([file.source for file in loose], "outside the class folders")
    if labels is not None:
        return examples
    return _with_nesting(examples, _unwrap(class_folders, known_classes), groups, known_classes)


def _files_of_one_kind(
    root: Path, files: list[ListedFile], kind: str | None
) -> tuple[str, list[ListedFile]]:
    """The files of `kind` if there are any, or else of the kind that most files have."""
    kinds = {file: kinds_of(file.source, kind) for file in files}
    # A damaged file that could be of two kinds counts only if no other file says which.
    counts = Counter(names[0] for names in kinds.values() if len(names) == 1)
    counts = counts or Counter(names[0] for names in kinds.values() if names)
    if not counts:
        raise InputError(f"{root} holds no {any_kind()}. Check the path.")
    commonest, count = counts.most_common(1)[0]
    if kind is None and count < _MIN_SHARE_OF_ONE_KIND * counts.total():
        mix = " and ".join(progress.counted(count, name) for name, count in counts.items())
        raise InputError(f"{root} holds {mix}. A model takes one kind: move the others away.")
    wanted = kind if kind and kind in counts else commonest
    others = [file.source for file in files if wanted not in kinds[file]]
    _note_left_out(others, f"other than {wanted}s")
    return wanted, [file for file in files if wanted in kinds[file]]


def _unwrap(places: list[Folders], known_classes: Collection[str]) -> list[Folders]:
    """Steps into a lone outer folder, such as unpacking an archive leaves."""
    nested = [folders for folders in places if folders]
    tops = {folders[0] for folders in nested}
    is_lone = len(tops) == 1 and tops.isdisjoint(known_classes)
    if not is_lone or all(len(folders) < 2 for folders in nested):
        return places
    return _unwrap([folders[1:] for folders in places], known_classes)


def _with_nesting(
    examples: list[Example],
    places: list[Folders],
    groups: str | None,
    known_classes: Collection[str],
) -> list[Example]:
    """Takes each label from the right level of folders, and each group from the other."""
    if not all(places):  # One class, some of whose files lie in further folders.
        return examples
    located = list(zip(examples, places, strict=True))
    deep = [(example, folders) for example, folders in located if len(folders) >= 2]
    given = [match_name(groups, example.name, "groups") for example, _ in deep] if groups else None
    depth = None
    if len(deep) >= _MIN_SHARE_NESTED * len(located):
        depth = class_depth([folders for _, folders in deep], known_classes, given)
    if depth is None:
        return [replace(example, label=folders[0]) for example, folders in located]
    if depth == 1:
        strays = [example.source for example, folders in located if len(folders) < 2]
        _note_left_out(strays, "outside the class folders")
        located = deep
    pairs = {(folders[depth], folders[1 - depth]) for _, folders in deep}
    classes, others = (sorted(set(names), key=natural_order) for names in zip(*pairs, strict=True))
    progress.note(
        f"Took the folders {progress.listed(classes)} for classes, and "
        f"{progress.listed(others)} for people or recordings."
    )
    # Groups that nobody asked for must neither prevent a split nor overrule the user's own.
    can_be_split = min(Counter(label for label, _ in pairs).values()) >= 2
    has_groups = can_be_split and all(example.part != "validation" for example in examples)
    return [
        replace(example, label=f[depth], group=f[1 - depth] if has_groups and f[1:] else None)
        for example, f in located
    ]


def _note_left_out(files: Sequence[Source], why: str) -> None:
    if files:
        count = progress.counted(len(files), "file")
        progress.note(f"Left out {count} {why}, such as {files[0]}.")
