"""Radial basis functions on vectors of length 1, fitted one class against the rest.

All is worked out from the vectors' dot products, so a fit without some of them takes milliseconds.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

NO_CLASS = -1
_RIDGE = 0.05
_CLUSTERING_ROUNDS = 3


@dataclass(frozen=True)
class Solution:
    """One fit.

    Attributes:
        members: Each vector's share in each centre, (vectors, centres).
        weights: (centres, classes).
        scores: Of every vector, also of those that were left out, (vectors, classes).
    """

    members: np.ndarray
    weights: np.ndarray
    scores: np.ndarray


class RadialBasis:
    """Clusters each class of `vectors`, and those of `NO_CLASS`, around `num_centres` in all."""

    def __init__(
        self, vectors: np.ndarray, labels: np.ndarray, num_classes: int, num_centres: int
    ) -> None:
        self._products = vectors @ vectors.T
        self._targets = labels[:, None] == np.arange(num_classes)
        self._clusters = np.zeros(len(labels), int)
        for label in np.unique(labels):
            own = np.flatnonzero(labels == label)
            count = int(np.clip(round(num_centres * len(own) / len(labels)), 1, len(own)))
            clusters = _k_means(self._products[np.ix_(own, own)], count)
            self._clusters[own] = self._clusters.max() + 1 + clusters

    def fit(self, is_used: np.ndarray) -> Solution:
        """Kernel ridge regression, with no intercept, on the vectors that are marked."""
        members = _shares(self._clusters, is_used)
        with_centres = self._products @ members
        among_centres = members.T @ with_centres
        lengths = among_centres.diagonal()
        closeness = np.exp(with_centres - (1 + lengths) / 2, dtype=np.float64)
        penalty = np.exp(among_centres - (lengths[:, None] + lengths) / 2, dtype=np.float64)
        used = closeness[is_used]
        system = used.T @ used + _RIDGE * (penalty + 1e-3 * np.eye(len(penalty)))
        weights = linalg.solve(system, used.T @ self._targets[is_used])
        return Solution(members, weights, closeness @ weights)

    def scores_held_out(self, folds: np.ndarray, is_used: np.ndarray) -> np.ndarray:
        """Each vector's scores from a fit without its fold. Those in fold -1 get zeros."""
        scores = np.zeros(self._targets.shape)
        for fold in np.unique(folds[folds >= 0]):
            if (others := is_used & (folds != fold)).any():
                scores[folds == fold] = self.fit(others).scores[folds == fold]
        return scores


def _k_means(products: np.ndarray, count: int) -> np.ndarray:
    """The number of each vector's cluster."""
    starts = np.linspace(0, len(products) - 1, count).astype(int)
    clusters = products[:, starts].argmax(axis=1)
    for _ in range(_CLUSTERING_ROUNDS):
        members = _shares(clusters, np.ones(len(clusters), bool))
        with_centres = products @ members
        clusters = (2 * with_centres - (members * with_centres).sum(axis=0)).argmax(axis=1)
    return clusters


def _shares(clusters: np.ndarray, is_used: np.ndarray) -> np.ndarray:
    """The matrix that averages the used vectors of each cluster that has any."""
    members = (clusters[:, None] == np.unique(clusters[is_used])) & is_used[:, None]
    return (members / members.sum(axis=0)).astype(np.float32)
