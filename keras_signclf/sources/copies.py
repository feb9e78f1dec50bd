"""Finding exact and near copies."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

_COMPARISONS_AT_ONCE = 1 << 22
_SHARE_OF_DOUBT = 0.65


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


def beyond_doubt(similarity: float) -> float:
    """The higher likeness that it takes to tell a user that a file is a copy.

    Keeping two alike files on one side costs nothing. But bursts of two weapons with one rate of
    fire can reach a kind's `similarity`, and must not be called one file under two labels.
    """
    return 1 - _SHARE_OF_DOUBT * (1 - similarity)


def copy_sets(
    digests: Iterable[str],
    fingerprints: np.ndarray,
    similarity: float,
    labels: Sequence[str] | None = None,
) -> np.ndarray:
    """A number for each file, equal for its copies and for theirs.

    Files with different `labels` must be alike beyond doubt. All pairs are compared, which takes
    about 2 s for 30,000 files: a heavily compressed copy is too far from its original for an
    index to find it reliably.
    """
    size = len(fingerprints)
    classes = np.zeros(size) if labels is None else np.unique(labels, return_inverse=True)[1]
    pairs, step = same_key_pairs(digests), max(1, _COMPARISONS_AT_ONCE // size)
    for start in range(0, size, step):
        likeness = fingerprints[start : start + step] @ fingerprints[: start + step].T
        rows, columns = np.divmod(np.flatnonzero(likeness >= similarity), likeness.shape[1])
        is_sure = likeness[rows, columns] >= beyond_doubt(similarity)
        is_copy = is_sure | (classes[rows + start] == classes[columns])
        pairs = np.concatenate([pairs, np.column_stack([rows + start, columns])[is_copy]])
        if len(pairs) > 4 * size:  # One pair for each file is enough to hold a set together.
            pairs = same_key_pairs(components(size, pairs).tolist())
    return components(size, pairs)
