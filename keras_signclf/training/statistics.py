"""Scaling features by how well each tells the classes apart."""

import keras
import numpy as np
from keras import ops

from ..layers.standardize import Standardize
from .features import Features

_MIN_RELEVANCE, _MIN_VARIANCE = 1e-3, 1e-4


def relevance_scaling(
    features: Features, indices: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each feature, and the factor that gives it a variance in step with its relevance.

    That is the share of its variance that the classes explain. A feature that mostly follows the
    speaker, the light or the microphone then counts for little.

    Args:
        features: The rows.
        indices: Those to look at.
        labels: Of the examples that the rows come from.
        weights: The deviation that each feature gets if it is of average relevance.
    """
    labels = labels[features.origins]
    classes, counts = np.unique(labels[indices], return_counts=True)
    sums, squares = np.zeros((len(classes), len(weights))), np.zeros(len(weights))
    for part, rows in features.chunks(indices):
        sums += np.matmul(labels[part] == classes[:, None], rows, dtype=np.float64)
        squares += np.einsum("ij,ij->j", rows, rows, dtype=np.float64)
    mean, class_means = sums.sum(axis=0) / len(indices), sums / counts[:, None]
    variance = squares / len(indices) - mean**2 + _MIN_VARIANCE
    within = variance - counts @ (class_means - mean) ** 2 / len(indices)
    between = class_means.var(axis=0)  # Unweighted, so that a rare class's features count too.
    relevance = np.maximum(between / (between + within), _MIN_RELEVANCE)
    relevance /= np.average(relevance, weights=weights**2)
    return mean.astype(np.float32), (weights * np.sqrt(relevance / variance)).astype(np.float32)


def set_statistics(
    layer: keras.Layer, features: Features, indices: np.ndarray, labels: np.ndarray
) -> None:
    """Makes a linear head's first layer apply `relevance_scaling`.

    `layer` is a `Standardize` or, in a model of format 1 or 2, a batch normalisation.
    """
    weights = ops.convert_to_numpy(layer.gamma)
    mean, scale = relevance_scaling(features, indices, labels, weights)
    layer.moving_mean.assign(mean)
    deviation = np.divide(weights, scale, out=np.ones_like(scale), where=scale > 0)
    layer.moving_variance.assign(np.maximum(deviation**2 - layer.epsilon, 0))
    if isinstance(layer, Standardize):  # A later `fit` must not undo this.
        layer.num_examples.assign(Standardize.ENOUGH_EXAMPLES)
