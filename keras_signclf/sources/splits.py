"""Seeded splits that keep a group, and the copies of a file, on one side."""

import os
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import TypeAlias

import numpy as np
from scipy.sparse import coo_array

from ..core import progress
from ..core.errors import InputError
from ..core.example import Example, classes_of
from ..core.progress import counted, listed
from .annotations import num_files
from .decoding import Decoded
from .finding import Data, Groups, check_labels, find_examples, held_out_part, name_of
from .listing import holds_files

Validation: TypeAlias = "float | Data | None"
"""The fraction to hold out, or other data."""

DEFAULT_FRACTION = 0.2


@dataclass(frozen=True)
class Split:
    """The indices to train on and to validate on, and a `caveat` on what was not held out."""

    training: np.ndarray
    validation: np.ndarray
    caveat: str | None = None


def find_training_examples(
    data: Data,
    validation: Validation,
    *,
    labels: str | None = None,
    groups: Groups = None,
    kind: str | None = None,
    known_classes: tuple[str, ...] = (),
    sampling_rate: int | None = None,
) -> tuple[list[Example], float]:
    """The examples to decode, and the fraction of them that is still to be held out.

    Those that the user chose for validation, by a `val` folder or as other data, are marked.
    A test part is left out, so that no choice is ever made on it.
    """
    found = find_examples(
        data,
        labels=labels,
        groups=groups,
        kind=kind,
        known_classes=known_classes,
        sampling_rate=sampling_rate,
    )
    examples = [example for example in found if example.part != "test"]
    if not examples:
        raise InputError(f"{name_of(data)} holds only test files. Give the training files.")
    if len(examples) < len(found):
        count = num_files([example for example in found if example.part == "test"])
        progress.note(f"Kept the {count} test files aside for `evaluate`.")
    training = [example for example in examples if example.part != "validation"]
    if validation is None and 0 < len(training) < len(examples):
        check_labels(examples, classes_of(training), name_of(data))
        return examples, 0.0
    examples = [replace(example, part=None) for example in examples]
    if validation is None:
        return examples, DEFAULT_FRACTION
    if isinstance(validation, Real):
        if not 0 <= float(validation) < 1:
            raise InputError(
                f"Expected `validation` from 0 up to 1, such as 0.2, got {validation}."
            )
        return examples, float(validation)
    others = find_examples(
        validation,
        labels=labels,
        groups=groups if isinstance(groups, str) else None,
        kind=examples[0].kind,
        known_classes=classes_of(examples),
        sampling_rate=sampling_rate,
    )
    held_out = held_out_part(others, name_of(validation))
    if (
        groups is None
        and isinstance(validation, str | os.PathLike)
        and holds_files(Path(validation))
    ):
        # Groups that were only inferred from folders do not overrule the user's own split.
        held_out = [replace(example, group=None) for example in held_out]
    return examples + [replace(example, part="validation") for example in held_out], 0.0


def split(data: Decoded, fraction: float, seed: int) -> Split:
    """Holds out the examples that the user chose, or else about `fraction` of each class."""
    is_chosen = np.array([example.part == "validation" for example in data.examples])
    if is_chosen.any():
        return _chosen_split(data, is_chosen)
    return random_split(data, np.arange(len(is_chosen)), fraction, seed)


def random_split(data: Decoded, indices: np.ndarray, fraction: float, seed: int) -> Split:
    """Holds out about `fraction` of each class that consists of more than copies of one file."""
    if not fraction:
        return Split(indices, indices[:0])
    names = classes_of(data.examples)
    labels = data.labels(names)
    is_held = hold_out(data.units[indices], labels[indices], fraction, seed)
    unscored = np.setdiff1d(labels[indices], labels[indices[is_held]])
    if not len(unscored):
        return Split(indices[~is_held], indices[is_held])
    for label in unscored:
        _refuse_unless_copies(data, indices[labels[indices] == label], names[label])
    why = (
        f"all files of {listed(names[label] for label in unscored)} are copies of each other, and "
        "a score on a copy would only measure memory. Add separate photos or recordings."
    )
    if len(names) - len(unscored) < 2:
        return Split(indices, indices[:0], f"There is no validation score: {why}")
    classes = counted(len(unscored), "class")
    return Split(indices[~is_held], indices[is_held], f"Validation leaves out {classes}: {why}")


def hold_out(units: np.ndarray, labels: np.ndarray, fraction: float, seed: int) -> np.ndarray:
    """Marks whole `units` that make up about `fraction` of each class, but never all of one."""
    units = np.unique(units, return_inverse=True)[1]
    units = np.random.default_rng(seed).permutation(units.max() + 1)[units]
    counts = coo_array((np.ones(len(units), int), (units, labels))).toarray()
    totals = counts.sum(axis=0)
    wanted = np.maximum(1, np.round(fraction * totals))
    held, is_taken = np.zeros_like(totals), np.zeros(len(counts), bool)

    def harm(unit: int) -> float:
        """How much further from the wanted counts holding out this unit would lead."""
        after = held + counts[unit]
        if is_taken[unit] or ((after == totals) & (totals > 0)).any():
            return np.inf
        return float((((after - wanted) ** 2 - (held - wanted) ** 2) / wanted).sum())

    def take(unit: int) -> None:
        held[:] += counts[unit]
        is_taken[unit] = True

    # First a unit for each class, from the rarest, and then every other unit that helps.
    for label in np.argsort(totals, kind="stable"):
        if held[label] or not totals[label]:
            continue
        holders = np.flatnonzero(counts[:, label]).tolist()
        helpful = next((unit for unit in holders if harm(unit) < 0), None)
        unit = min(holders, key=harm) if helpful is None else helpful
        if harm(unit) < np.inf:
            take(unit)
    for unit in range(len(counts)):
        if harm(unit) < 0:
            take(unit)
    return is_taken[units]


def _refuse_unless_copies(data: Decoded, members: np.ndarray, name: str) -> None:
    has_groups = any(data.examples[index].group for index in members)
    are_copies = len(set(data.copies[members])) == 1
    if len(members) == 1 or (has_groups and not are_copies):
        raise InputError(
            f'The class "{name}" cannot be on both sides of the split: it has one file or one '
            "group. Add files to it, or use --validation 0."
        )


def _chosen_split(data: Decoded, is_chosen: np.ndarray) -> Split:
    has_leaked = is_chosen & np.isin(data.units, data.units[~is_chosen])
    training, validation = np.flatnonzero(~is_chosen), np.flatnonzero(is_chosen & ~has_leaked)
    if not has_leaked.any():
        return Split(training, validation)
    name = data.examples[has_leaked.argmax()].short_name
    why = f"with a copy or a group in training, such as {name}."
    if not len(validation):
        return Split(training, validation, f"There is no validation score: it has only files {why}")
    return Split(
        training, validation, f"Validation leaves out {counted(has_leaked.sum(), 'file')} {why}"
    )
