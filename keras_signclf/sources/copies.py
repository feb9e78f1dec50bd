"""Finding exact and near copies."""

from collections.abc import Hashable, Iterable

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

_COMPARISONS_AT_ONCE = 1 << 22


def same_key_pairs(keys: Iterable[Hashable | None]) -> np.ndarray:
    """Pairs, (n, 2), that link each index to the first with the same key. None is no key."""
    first: dict[Hashable, int] = {}
    pairs = [(first.setdefault(key, i), i) for i, key in enumerate(keys) if key is not None]
    return np.array([pair for pair in pairs if pair[0] != pair[1]], int).reshape(-1, 2)


def components(size: int, *pairs: np.ndarray) -> np.ndarray:
    """A number for each of `size` items, equal for those that a chain of pairs joins."""
    first, second = np.concatenate(pairs).T
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return connected_components(graph, directed=False)[1]


def copy_sets(digests: Iterable[str], fingerprints: np.ndarray, similarity: float) -> np.ndarray:
    """A number for each file, equal for its copies and for theirs.

    All pairs are compared, which takes about 2 s for 30,000 files. A heavily compressed copy is
    too far from its original for an index to find it reliably.
    """
    size = len(fingerprints)
    pairs, step = same_key_pairs(digests), max(1, _COMPARISONS_AT_ONCE // size)
    for start in range(0, size, step):
        alike = fingerprints[start : start + step] @ fingerprints[: start + step].T >= similarity
        rows, columns = np.divmod(np.flatnonzero(alike), alike.shape[1])
        pairs = np.concatenate([pairs, np.column_stack([rows + start, columns])])
        if len(pairs) > 4 * size:  # One pair for each file is enough to hold a set together.
            pairs = same_key_pairs(components(size, pairs).tolist())
    return components(size, pairs)
