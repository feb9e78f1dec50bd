"""Every form of labelled data, turned into one list of examples."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ..core import progress
from ..core.errors import HasNoLabels, InputError, WrongKind
from ..core.example import Example, InMemory, Stretch, clean_label, is_background
from ..core.writing import PathLike
from ..kinds import KINDS, kind_of, kinds_named, kinds_of
from ..kinds.picture.input import ImageInput
from ..kinds.registry import any_kind
from .annotations import annotated_examples, num_files
from .datasets import is_dataset, read_dataset
from .folders import read_folder
from .hdf5 import HDF5_SUFFIXES, read_hdf5
from .listing import holds_files, list_files
from .patterns import match_name
from .photo_labels import read_photo_labels
from .rows import Row, as_source, read_rows
from .sidecars import read_annotated
from .tables import TABLE_SUFFIXES, is_table, read_csv, read_table

if TYPE_CHECKING:
    import pandas as pd
    import tensorflow as tf

Data: TypeAlias = (
    "PathLike | tuple[Iterable[object], Iterable[object]] | Iterable[tuple[object, ...]]"
    " | pd.DataFrame | tf.data.Dataset"
)
"""A folder, a zip archive, a table, an `.h5` file, `(inputs, labels)`, rows, or a dataset."""

Groups: TypeAlias = str | Sequence[object] | np.ndarray | None
"""A regular expression that finds the group in a file's name, or a group for each example."""


def find_examples(
    data: Data,
    *,
    labels: str | None = None,
    groups: Groups = None,
    kind: str | None = None,
    known_classes: Collection[str] = (),
    sampling_rate: int | None = None,
) -> list[Example]:
    """Lists the examples of `data` without decoding them.

    Args:
        data: Labelled data in any form.
        labels: A regular expression that finds the label in a file's name.
        groups: One that finds the group there, or one group for each example.
        kind: The kind that the caller can take.
        known_classes: A trained model's classes. Any other label is an error.
        sampling_rate: Of any arrays of samples, in hertz.
    """
    where = name_of(data)
    found: Sequence[Example | Row]
    if isinstance(data, str | os.PathLike):
        pattern = groups if isinstance(groups, str) else None
        found = _read_path(Path(data).expanduser(), labels, pattern, kind, known_classes)
    elif is_dataset(data):
        origin = getattr(data, "origin", None)
        found = list(origin.examples) if origin else read_dataset(data, sampling_rate)
    else:
        found = read_table(data) if is_table(data) else read_rows(data)
    if not found:
        raise InputError(f"{where} lists no examples. Add some.")
    examples = [
        item if isinstance(item, Example) else _example(item, where, number, kind, sampling_rate)
        for number, item in enumerate(found)
    ]
    kind = kind or Counter(example.kind for example in examples).most_common(1)[0][0]
    for number, example in enumerate(examples):
        if example.kind != kind and kind not in kinds_of(example.source):
            raise WrongKind(f"{example.name} is a {example.kind}, but {kind}s are needed here.")
        if example.kind != kind:  # It is damaged, which decoding will say.
            examples[number] = replace(example, kind=kind)
    spans = [item.span if isinstance(item, Row) else None for item in found]
    if any(spans) and KINDS[kind].tracks:
        raise InputError(
            f"{where} gives times in {kind}s, and a {kind} model needs a file for each example. "
            "Cut them into class folders or, for their sound, add --model audio_pretrained."
        )
    if any(spans):
        examples = annotated_examples(examples, spans)
    if known_classes:
        events = [
            e for e in examples if not (isinstance(e.source, Stretch) and is_background(e.label))
        ]
        check_labels(events, known_classes, where)
    return examples if groups is None else _with_groups(examples, groups)


def held_out_part(examples: list[Example], where: str) -> list[Example]:
    """The test part of data that the user has split, or else its validation part, or else all."""
    for part in ("test", "validation"):
        if held_out := [example for example in examples if example.part == part]:
            progress.note(f"Using the {num_files(held_out)} {part} files of {where}.")
            return held_out
    return examples


def name_of(data: Data) -> str:
    """What messages call the data."""
    return str(data) if isinstance(data, str | os.PathLike) else "The data"


def check_labels(examples: Iterable[Example], classes: Collection[str], where: str) -> None:
    """Refuses an example whose label is none of `classes`."""
    for example in examples:
        if example.label not in classes:
            raise InputError(
                f'{where} has the class "{example.label}" ({example.name}), but the model knows '
                f"only: {progress.listed(classes)}. Remove those files or retrain with them."
            )


def check_array_rates(examples: Iterable[Example]) -> None:
    """Refuses arrays of samples with no rate, where no model can lend them its own."""
    for example in examples:
        source = example.source
        is_array = isinstance(source, InMemory) and isinstance(source.value, np.ndarray)
        needs_rate = is_array and "sampling_rate" in KINDS[example.kind].size_options
        if needs_rate and getattr(source, "sampling_rate", None) is None:
            raise InputError("Arrays of samples carry no rate. Pass `sampling_rate`.")


def _read_path(
    path: Path, labels: str | None, groups: str | None, kind: str | None, known: Collection[str]
) -> list[Example] | list[Row]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    is_collection = holds_files(path)
    files = list_files(path) if is_collection else []
    if labels is None and (is_collection or kinds_named(path.name)):
        if rows := read_annotated(path, files, known):
            return rows
        if kind in (None, ImageInput.kind) and (rows := read_photo_labels(path, files, known)):
            return rows
    if is_collection:
        try:
            return read_folder(path, files, labels, groups, kind, known)
        except HasNoLabels:
            if rows := _read_own_table(path):
                return rows
            raise
    if path.suffix.lower() in (".yaml", ".yml"):  # YOLO's own tools take this file.
        return _read_path(path.parent, labels, groups, kind, known)
    if path.suffix.lower() in HDF5_SUFFIXES:
        return read_rows(read_hdf5(path))
    if path.suffix.lower() in TABLE_SUFFIXES:
        return read_csv(path)
    raise InputError(
        f"Expected a folder, a .zip, a .csv or an .h5 file, or a recording with a label file "
        f"beside it, got {path}."
    )


def _read_own_table(folder: Path) -> list[Row]:
    """The rows of the CSV that lies beside a folder's unsorted files, as on Kaggle."""
    paths = [path for path in sorted(folder.glob("[!.]*.csv")) if "submission" not in path.name]
    if len(paths) > 1:
        usable = []
        for path in paths:
            with suppress(InputError):
                usable += [path] if read_csv(path) else []
        paths = usable
    if len(paths) > 1:
        names = progress.listed(path.name for path in paths)
        raise InputError(f"{folder} has labels in several tables: {names}. Give one of them.")
    if paths:
        progress.note(f"Taking the labels from {paths[0]}.")
    return read_csv(paths[0]) if paths else []


def _example(row: Row, where: str, number: int, kind: str | None, rate: int | None) -> Example:
    source = as_source(row.input, f"{where}[{number}]", rate)
    found = kind_of(source, kind)
    if found is None and isinstance(source, Path) and not source.exists():
        raise InputError(f"{where} lists {source}, and there is no such file. Check the path.")
    if found is None:
        raise InputError(
            f"{where} lists {source}, which is none of the {any_kind()} that can be read."
        )
    return Example(source, found, row.label, row.group, row.part)


def _with_groups(examples: list[Example], groups: Any) -> list[Example]:
    if isinstance(groups, str):
        files = (
            e.source.recording.source if isinstance(e.source, Stretch) else e.source
            for e in examples
        )
        groups = [match_name(groups, str(file), "groups") for file in files]
    if len(groups) != len(examples):
        raise InputError(f"Got {len(groups)} groups for {len(examples)} examples.")
    return [
        replace(example, group=clean_label(group))
        for example, group in zip(examples, groups, strict=True)
    ]
