"""Every form of `DATA`, turned into one list of examples."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core import progress
from ..core.errors import InputError
from ..core.example import Example, clean_label
from ..core.writing import PathLike
from ..kinds.registry import Kind, kind_of
from .folders import match_name, read_folder
from .tables import read_csv, read_hdf5

Data = PathLike | tuple[Any, Any] | Iterable[tuple[Any, ...]]
Groups = str | Sequence[Any] | np.ndarray | None


def find_examples(
    data: Data,
    *,
    labels: str | None = None,
    groups: Groups = None,
    kind: Kind | None = None,
    known_classes: Collection[str] = (),
) -> list[Example]:
    """Lists the examples of `data` without decoding them.

    Args:
        data: A folder, a CSV, an `.h5` file, `(inputs, labels)`, or `(input, label)` pairs.
        labels: A regular expression that finds the label in a file's name.
        groups: One that finds the group there, or one group for each example.
        kind: The kind that the caller can take.
        known_classes: A trained model's classes. Any other label is an error.
    """
    where = name_of(data)
    if not isinstance(data, str | os.PathLike):
        examples = _from_rows(_as_rows(data), where)
    elif (path := Path(data).expanduser()).is_dir():
        examples = read_folder(path, labels, kind, known_classes)
    elif not path.exists():
        raise InputError(f"{where} does not exist. Check the path.")
    elif path.suffix.lower() in (".h5", ".hdf5"):
        examples = _from_rows(_as_rows(read_hdf5(path)), where)
    elif path.suffix.lower() in (".csv", ".tsv", ".txt"):
        examples = _from_rows(read_csv(path), where)
    else:
        raise InputError(f"Expected a folder, a .csv or an .h5 file, got {where}.")
    kind = kind or examples[0].kind
    for example in examples:
        if example.kind != kind:
            raise InputError(f"{example.name} is a {example.kind}, but {kind}s are needed here.")
    if known_classes:
        check_labels(examples, known_classes, where)
    return examples if groups is None else _with_groups(examples, groups)


def find_test_examples(data: Data, **options: Any) -> list[Example]:
    """Like `find_examples`, but of a split folder it keeps the part that was held out."""
    examples = find_examples(data, **options)
    for part in ("test", "validation"):
        if held_out := [example for example in examples if example.part == part]:
            progress.note(f"Using the {len(held_out)} {part} files of {name_of(data)}.")
            return held_out
    return examples


def name_of(data: Data) -> str:
    return str(data) if isinstance(data, str | os.PathLike) else "The data"


def check_labels(examples: Iterable[Example], classes: Collection[str], where: str) -> None:
    for example in examples:
        if example.label not in classes:
            raise InputError(
                f'{where} has the class "{example.label}" ({example.name}), but the model knows '
                f"only: {', '.join(classes)}. Remove those files or retrain with them."
            )


def _as_rows(data: Any) -> list[tuple[Any, ...]]:
    is_two_columns = isinstance(data, tuple | list) and len(data) == 2 and not _is_row(data[0])
    if not is_two_columns:
        rows = list(data) if isinstance(data, Iterable) else [data]
        if not all(map(_is_row, rows)):
            raise InputError("Expected a path, (inputs, labels) or (input, label) pairs as data.")
        return rows
    inputs, labels = data[0], np.asarray(data[1])
    if labels.ndim == 2:
        labels = labels[:, 0] if labels.shape[1] == 1 else labels.argmax(axis=1)
    if len(inputs) != len(labels):
        raise InputError(f"Got {len(inputs)} inputs but {len(labels)} labels. Give one for each.")
    return list(zip(inputs, labels, strict=True))


def _is_row(row: Any) -> bool:
    """Whether this is (input, label) or (input, label, group), and not a list of inputs."""
    if not isinstance(row, tuple | list) or len(row) not in (2, 3):
        return False
    return np.isscalar(row[1]) and not (isinstance(row[1], str) and kind_of(Path(row[1])))


def _from_rows(rows: Sequence[tuple[Any, ...]], where: str) -> list[Example]:
    if not rows:
        raise InputError(f"{where} lists no examples. Add some.")
    examples = []
    for number, (source, label, *rest) in enumerate(rows):
        kind: Kind | None
        if isinstance(source, str | os.PathLike):
            source = Path(source)
            name, kind = str(source), kind_of(source)
        else:
            source = np.asarray(source)
            is_sound = source.ndim == 1 or source.shape[1:] in [(1,), (2,)]
            name, kind = f"{where}[{number}]", "sound" if is_sound else "picture"
        if kind is None:
            raise InputError(f"{where} lists {name}, which is no sound or picture. Remove it.")
        group = clean_label(rest[0]) if rest and rest[0] is not None else None
        examples.append(Example(source, name, kind, clean_label(label), group))
    return examples


def _with_groups(examples: list[Example], groups: Any) -> list[Example]:
    if isinstance(groups, str):
        groups = [match_name(groups, Path(example.name), "groups") for example in examples]
    if len(groups) != len(examples):
        raise InputError(f"Got {len(groups)} groups for {len(examples)} examples.")
    return [replace(e, group=clean_label(g)) for e, g in zip(examples, groups, strict=True)]
