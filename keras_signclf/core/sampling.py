"""Looking at a part of many items."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar, cast

import numpy as np

Items = TypeVar("Items", bound=Sequence[Any] | np.ndarray)


def evenly_spaced(items: Items, at_most: int) -> Items:
    """Every n-th item, with the smallest n that leaves `at_most` of them."""
    step = max(1, math.ceil(len(items) / at_most))
    return cast(Items, items[::step])


def balanced_sample(indices: np.ndarray, labels: np.ndarray, at_most: int) -> np.ndarray:
    """Evenly spaced `indices` of each of their `labels`, as many of each as there is room for."""
    classes, counts = np.unique(labels, return_counts=True)
    positions, room = [np.zeros(0, int)], at_most
    for number, rarest in enumerate(np.argsort(counts, kind="stable")):
        members = np.flatnonzero(labels == classes[rarest])
        count = min(len(members), max(1, room // (len(classes) - number)))
        positions.append(members[np.arange(count) * len(members) // count])
        room -= count
    return indices[np.sort(np.concatenate(positions))]
