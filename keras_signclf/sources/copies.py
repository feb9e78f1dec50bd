"""Finding exact and near copies in time that grows about linearly."""

from collections.abc import Hashable, Iterable

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

_MIN_SIMILARITY = 0.98
_NUM_ORDERS, _NUM_BITS, _NUM_NEIGHBOURS = 24, 24, 4


def same_key_pairs(keys: Iterable[Hashable | None]) -> np.ndarray:
    """Pairs, (n, 2), that link each index to the first with the same key. None is no key."""
    first: dict[Hashable, int] = {}
    pairs = [(first.setdefault(key, i), i) for i, key in enumerate(keys) if key is not None]
    return np.array([pair for pair in pairs if pair[0] != pair[1]], int).reshape(-1, 2)


def near_pairs(fingerprints: np.ndarray) -> np.ndarray:
    """Pairs, (n, 2), of nearly equal fingerprints.

    Sorting by the side of some random planes that a vector lies on brings alike vectors
    together, so only neighbours are compared, in several such orders.
    """
    random = np.random.default_rng(0)
    centred = fingerprints - fingerprints.mean(axis=0)
    pairs = [np.empty((0, 2), int)]
    for _ in range(_NUM_ORDERS):
        planes = random.standard_normal((fingerprints.shape[1], _NUM_BITS), np.float32)
        order = np.lexsort((centred @ planes > 0).T)
        ordered = fingerprints[order]
        for gap in range(1, _NUM_NEIGHBOURS + 1):
            alike = np.einsum("ij,ij->i", ordered[:-gap], ordered[gap:]) >= _MIN_SIMILARITY
            pairs.append(np.stack([order[:-gap][alike], order[gap:][alike]], axis=1))
    return np.concatenate(pairs)


def link(size: int, *pairs: np.ndarray) -> np.ndarray:
    """A number for each of `size` items, equal for those that a chain of pairs joins."""
    first, second = np.concatenate(pairs).T
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return connected_components(graph, directed=False)[1]
