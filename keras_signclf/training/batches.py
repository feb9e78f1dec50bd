"""The batches of one fit: shuffled, augmented, smoothed and weighted by class."""

import math

import numpy as np
import tensorflow as tf

from ..data.batches import batches
from ..models.family import Recipe
from .calibration import class_weights
from .features import Features

# At full weight, noisy copies cost accuracy on clean inputs. At this they keep most of their use.
_VARIATION_WEIGHT = 0.1


def training_batches(
    features: Features,
    labels: np.ndarray,
    indices: np.ndarray,
    *,
    num_classes: int,
    recipe: Recipe,
    batch_size: int,
    num_steps: int,
    seed: int,
) -> tf.data.Dataset:
    """At least `num_steps` whole batches of (inputs, targets, weights) from `indices`."""
    random = np.random.default_rng(seed)
    weights = class_weights(np.bincount(labels[indices], minlength=num_classes))
    row_weights = np.ones(len(labels), np.float32)
    row_weights[features.variations] = _VARIATION_WEIGHT
    weights /= np.mean(weights[labels[indices]] * row_weights[indices])
    smoothing = recipe.label_smoothing
    smoothed = np.eye(num_classes) * (1 - smoothing) + smoothing / num_classes
    weighted_targets = (smoothed * weights[:, None]).astype(np.float32)

    def load(batch: np.ndarray) -> tuple[np.ndarray, ...]:
        inputs = features.take(batch)
        targets = weighted_targets[labels[batch]] * row_weights[batch, None]
        if recipe.augment:
            inputs = recipe.augment(inputs, random)
        if recipe.mixup:
            inputs, targets = _mix_up(inputs, targets, recipe.mixup, random)
        # TensorFlow's gradient of the loss is wrong for targets that do not sum to 1.
        totals = targets.sum(axis=1)
        return inputs, targets / totals[:, None], totals

    # What does not fill a batch opens the next epoch, so that every example is seen.
    num_rounds = math.ceil(batch_size * num_steps / len(indices)) + 1
    order = np.concatenate([random.permutation(indices) for _ in range(num_rounds)])
    return batches(load, order, batch_size, drop_remainder=True)


def _mix_up(
    inputs: np.ndarray, targets: np.ndarray, strength: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Blends each example, and its target, with a little of another one."""
    share = random.beta(strength, strength, len(inputs)).astype(np.float32)
    share = np.minimum(share, 1 - share)

    def blend(array: np.ndarray) -> np.ndarray:
        return array + (array[::-1] - array) * share.reshape(-1, *[1] * (array.ndim - 1))

    return blend(inputs), blend(targets)
