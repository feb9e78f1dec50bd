"""Every form of inputs without labels, turned into one list of sources."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from PIL import Image

from ..core.description import ModelInput
from ..core.errors import InputError
from ..core.example import Source
from ..core.writing import PathLike
from ..kinds import KINDS, kinds_named
from .datasets import dataset_batches, is_dataset
from .listing import holds_files, list_files
from .rows import as_source, is_one_input
from .tables import input_column, is_table

Input: TypeAlias = PathLike | np.ndarray | Image.Image | bytes | IO[bytes]
"""A path, an array, a Pillow image, a file's bytes or an open file."""

Inputs: TypeAlias = Input | Iterable[Input]
"""One input or many. Folders, zip archives, batches, datasets and pandas columns hold many."""


def find_sources(inputs: Inputs, spec: ModelInput, sampling_rate: int | None) -> list[Source]:
    """Lists the inputs for a model of `spec`. `sampling_rate` is that of any arrays of samples."""
    if is_dataset(inputs):
        if origin := getattr(inputs, "origin", None):
            return [example.source for example in origin.examples]
        return [source for batch, _ in dataset_batches(inputs, sampling_rate) for source in batch]
    sources: list[Source] = []
    for number, item in enumerate(_items(inputs, spec)):
        source = as_source(item, f"Input {number}", sampling_rate)
        if isinstance(source, Path) and holds_files(source):
            sources += _files_in(source, spec.kind)
        else:
            sources.append(source)
    return sources


def find_recordings(inputs: Inputs, spec: ModelInput, sampling_rate: int | None) -> list[Source]:
    """Like `find_sources`, but an array is always one recording, whatever its axes."""
    if isinstance(inputs, np.ndarray) and inputs.dtype.kind in "iufb":
        return [as_source(inputs, "The recording", sampling_rate)]
    return find_sources(inputs, spec, sampling_rate)


def _items(inputs: Any, spec: ModelInput) -> Iterable[Any]:
    if is_one_input(inputs):
        return [inputs]
    if is_table(inputs):
        return input_column(inputs)
    is_list_of_numbers = isinstance(inputs, list) and inputs and isinstance(inputs[0], int | float)
    if is_list_of_numbers or hasattr(inputs, "__array__"):
        array = np.asarray(inputs)
        if array.dtype.kind in "iufb":
            return array if KINDS[spec.kind].is_batch(array, spec) else [array]
    if not isinstance(inputs, Iterable):
        raise InputError(f"Expected files, folders or arrays, got a {type(inputs).__name__}.")
    return inputs


def _files_in(folder: Path, kind: str) -> list[Source]:
    files: list[Source] = [
        f.source for f in list_files(folder) if kind in kinds_named(f.source.name)
    ]
    if not files:
        raise InputError(f"{folder} holds no {kind}s, which this model takes.")
    return files
