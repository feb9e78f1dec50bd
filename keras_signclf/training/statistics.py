"""Scaling a linear head's features by how well each tells the classes apart."""

import keras
import numpy as np
from keras import ops

from ..layers.standardize import Standardize
from .features import Features

_MIN_RELEVANCE = 1e-3


def set_statistics(
    layer: keras.Layer, features: Features, indices: np.ndarray, labels: np.ndarray
) -> None:
    """Centres each feature, and scales it by the share of its variance that classes explain.

    A feature that mostly follows the speaker, the light or the microphone then counts for little.
    `layer` is a `Standardize` or, in a model of format 1 or 2, a batch normalisation.
    """
    classes, counts = np.unique(labels[indices], return_counts=True)
    sums, squares = np.zeros((len(classes), layer.gamma.shape[0])), np.zeros(layer.gamma.shape)
    for part, rows in features.chunks(indices):
        sums += np.matmul(labels[part] == classes[:, None], rows, dtype=np.float64)
        squares += np.einsum("ij,ij->j", rows, rows, dtype=np.float64)
    mean, class_means = sums.sum(axis=0) / len(indices), sums / counts[:, None]
    variance = squares / len(indices) - mean**2 + layer.epsilon
    within = variance - counts @ (class_means - mean) ** 2 / len(indices)
    between = class_means.var(axis=0)  # Unweighted, so that a rare class's features count too.
    relevance = np.maximum(between / (between + within), _MIN_RELEVANCE)
    relevance /= np.average(relevance, weights=ops.convert_to_numpy(layer.gamma) ** 2)
    layer.moving_mean.assign(mean)
    layer.moving_variance.assign(np.maximum(variance / relevance - layer.epsilon, 0))
    if isinstance(layer, Standardize):  # A later `fit` must not undo this.
        layer.num_examples.assign(Standardize.ENOUGH_EXAMPLES)
