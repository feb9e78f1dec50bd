"""Seeded splits that keep a group, and the copies of a file, on one side."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from ..core import progress
from ..core.errors import InputError
from ..core.example import Example, classes_of
from ..core.progress import counted
from .decoding import Decoded
from .finding import Data, check_labels, find_examples, find_test_examples, name_of

Validation = float | Data | None
DEFAULT_FRACTION = 0.2
_MOST_OF_A_CLASS = 0.75


def find_training_examples(
    data: Data, validation: Validation, *, groups: Any = None, **options: Any
) -> tuple[list[Example], float]:
    """The examples to decode, and the fraction of them that is still to be held out.

    Those that the user chose for validation, by a `val` folder or as other data, are marked.
    A `test` folder is left out, so that no choice is ever made on it.
    """
    found = find_examples(data, groups=groups, **options)
    examples = [example for example in found if example.part != "test"]
    if len(examples) < len(found):
        progress.note(f"Kept the {len(found) - len(examples)} test files aside for `evaluate`.")
    if validation is None and any(example.part == "validation" for example in examples):
        training = [example for example in examples if example.part != "validation"]
        check_labels(examples, classes_of(training), name_of(data))
        return examples, 0.0
    examples = [replace(example, part=None) for example in examples]
    if validation is None or isinstance(validation, int | float):
        fraction = DEFAULT_FRACTION if validation is None else validation
        if not 0 <= fraction < 1:
            raise InputError(f"Expected `validation` from 0 up to 1, such as 0.2, got {fraction}.")
        return examples, fraction
    options |= {"kind": examples[0].kind, "known_classes": classes_of(examples)}
    pattern = groups if isinstance(groups, str) else None
    held_out = find_test_examples(validation, groups=pattern, **options)
    return examples + [replace(example, part="validation") for example in held_out], 0.0


def split(data: Decoded, fraction: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The indices to train on and to validate on."""
    chosen = np.array([example.part == "validation" for example in data.examples])
    if not chosen.any():
        return hold_out(data, np.arange(len(chosen)), fraction, seed)
    units = data.units
    leaked = chosen & np.isin(units, units[~chosen])
    if leaked.sum() == chosen.sum():
        raise InputError(
            "Every validation file is a copy of a training file or shares a group with one, such "
            f"as {data.examples[leaked.argmax()].name}. Validate on other files."
        )
    if leaked.any():
        progress.note(
            f"Left out {counted(leaked.sum(), 'validation file')} with a copy or a group in "
            f"training, such as {data.examples[leaked.argmax()].name}."
        )
    return np.flatnonzero(~chosen), np.flatnonzero(chosen & ~leaked)


def hold_out(
    data: Decoded, indices: np.ndarray, fraction: float, seed: int, *, strict: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Holds out about `fraction` of each class. If `strict`, every class is on both sides."""
    if not fraction:
        return indices, indices[:0]
    names = classes_of(data.examples)
    units = np.unique(data.units[indices], return_inverse=True)[1]
    units = np.random.default_rng(seed).permutation(units.max() + 1)[units]
    counts = coo_array((np.ones(len(units), int), (units, data.labels(names)[indices]))).toarray()
    totals = counts.sum(axis=0)
    wanted = np.maximum(1, np.round(fraction * totals))
    held, taken = np.zeros_like(totals), np.zeros(len(counts), bool)

    def harm(unit: int) -> float:
        """How much further from the wanted counts holding out this unit would lead."""
        after = held + counts[unit]
        if taken[unit] or ((after == totals) & (totals > 0)).any():
            return np.inf
        return float((((after - wanted) ** 2 - (held - wanted) ** 2) / wanted).sum())

    for label in np.argsort(totals, kind="stable"):
        if held[label] or not totals[label]:
            continue
        holders = np.flatnonzero(counts[:, label]).tolist()
        unit = next((unit for unit in holders if harm(unit) < 0), None)
        unit = min(holders, key=harm) if unit is None else unit
        if harm(unit) < np.inf:
            held += counts[unit]
            taken[unit] = True
        elif strict:
            raise InputError(
                f'The class "{names[label]}" cannot be on both sides of the split: it has one '
                "file, one group, or only copies. Add files to it, or use --validation 0."
            )
    for unit in range(len(counts)):
        if harm(unit) < 0:
            held += counts[unit]
            taken[unit] = True
    return indices[~taken[units]], indices[taken[units]]


def block_folds(data: Decoded, indices: np.ndarray, num_folds: int) -> list[np.ndarray]:
    """Folds made of runs of neighbouring files, for scores inside the training data.

    Files with neighbouring names tend to share a speaker or a recording, so these folds
    resemble new data more than random ones do, even when no groups are given. A group or a
    chain of near copies that holds most of a class is in no fold, as every fit needs it.
    """
    labels = data.labels(classes_of(data.examples))[indices]
    position = np.empty(len(indices))
    for label in np.unique(labels):
        members = labels == label
        position[members] = (np.arange(members.sum()) + 0.5) / members.sum()
    units = data.units[indices]
    counts = coo_array((np.ones(len(units)), (units, labels))).tocsr().tocoo()
    is_most = counts.data > _MOST_OF_A_CLASS * np.bincount(labels)[counts.col]
    can_leave = ~np.isin(units, counts.row[is_most])
    units = np.unique(units[can_leave], return_inverse=True)[1]
    middle = np.bincount(units, position[can_leave]) / np.bincount(units)
    folds = (middle[units] * num_folds).astype(int)
    if len(set(folds)) == 1:  # The groups are interleaved.
        folds = units % num_folds
    return [indices[can_leave][folds == fold] for fold in np.unique(folds)]


def stratified_folds(data: Decoded, num_folds: int, seed: int) -> Sequence[np.ndarray]:
    """Random folds with equal shares of each class, for cross-validation."""
    from sklearn.model_selection import StratifiedGroupKFold

    units, labels = data.units, data.labels(classes_of(data.examples))
    most = min(units.max() + 1, np.bincount(labels).max())
    if not 2 <= num_folds <= most:
        raise InputError(
            f"Expected 2 to {most} folds, the number of separate files or groups, got {num_folds}."
        )
    splitter = StratifiedGroupKFold(num_folds, shuffle=True, random_state=seed)
    return [fold for _, fold in splitter.split(labels, labels, units) if len(fold)]
