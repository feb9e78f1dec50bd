"""Folds that keep a group, and the copies of a file, together."""

import numpy as np
from scipy.sparse import coo_array

from ..core.errors import InputError
from ..core.example import classes_of
from .decoding import Decoded

_MOST_OF_A_CLASS = 0.75


def block_folds(data: Decoded, indices: np.ndarray, num_folds: int) -> list[np.ndarray]:
    """Folds made of runs of neighbouring files, for scores inside the training data.

    Files with neighbouring names tend to share a speaker or a recording, so these folds
    resemble new data more than random ones do, even when no groups are given. A group or a
    chain of near copies that holds most of a class is in no fold, as every fit needs it.
    """
    labels, units = data.labels(classes_of(data.examples))[indices], data.units[indices]
    place_in_class = np.empty(len(indices))
    for label in np.unique(labels):
        members = labels == label
        place_in_class[members] = (np.arange(members.sum()) + 0.5) / members.sum()
    can_leave = ~np.isin(units, _dominant_units(units, labels))
    units = np.unique(units[can_leave], return_inverse=True)[1]
    mean_place = np.bincount(units, place_in_class[can_leave]) / np.bincount(units)
    folds = (mean_place[units] * num_folds).astype(int)
    if len(set(folds)) == 1:  # The groups are interleaved.
        folds = units % num_folds
    return [indices[can_leave][folds == fold] for fold in np.unique(folds)]


def stratified_folds(data: Decoded, num_folds: int, seed: int) -> list[np.ndarray]:
    """Random folds with equal shares of each class, for cross-validation."""
    from sklearn.model_selection import StratifiedGroupKFold

    names = classes_of(data.examples)
    units, labels = data.units, data.labels(names)
    for label, name in enumerate(names):
        copies = data.copies[labels == label]
        if len(copies) > 1 and len(set(copies)) == 1:
            raise InputError(
                f'All files of "{name}" are copies of each other, so none of them can be scored '
                "by a model that has not seen it. Add separate photos or recordings."
            )
    most, what = min(
        (units.max() + 1, "separate files or groups"),
        (np.bincount(labels).max(), "files in the largest class"),
        key=lambda limit: limit[0],
    )
    if not 2 <= num_folds <= most:
        raise InputError(f"Expected 2 to {most} folds, the number of {what}, got {num_folds}.")
    splitter = StratifiedGroupKFold(num_folds, shuffle=True, random_state=seed)
    return [fold for _, fold in splitter.split(labels, labels, units) if len(fold)]


def _dominant_units(units: np.ndarray, labels: np.ndarray) -> np.ndarray:
    counts = coo_array((np.ones(len(units)), (units, labels)))
    counts.sum_duplicates()
    return counts.row[counts.data > _MOST_OF_A_CLASS * np.bincount(labels)[counts.col]]
