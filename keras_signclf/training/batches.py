"""The batches of one fit: shuffled, augmented, smoothed and weighted by class."""

import math

import numpy as np
import tensorflow as tf

from ..data.batches import batches
from ..models.family import Recipe
from .calibration import class_weights
from .features import Features

# Seen in every epoch, noisy copies cost accuracy on clean inputs. This keeps most of their use.
_SHARE_OF_VARIATIONS = 0.1


def epoch_size(features: Features, indices: np.ndarray) -> int:
    """The rows in an epoch: all of these examples, and some of their variations."""
    return len(indices) + math.ceil(_SHARE_OF_VARIATIONS * len(features.variations_of(indices)))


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
    weights /= weights[labels[indices]].mean()
    smoothing = recipe.label_smoothing
    smoothed = np.eye(num_classes) * (1 - smoothing) + smoothing / num_classes
    weighted_targets = (smoothed * weights[:, None]).astype(np.float32)

    def load(batch: np.ndarray) -> tuple[np.ndarray, ...]:
        inputs, targets = features.take(batch), weighted_targets[labels[batch]]
        if recipe.augment:
            inputs = recipe.augment(inputs, random)
        if recipe.mixup:
            inputs, targets = _mix_up(inputs, targets, recipe.mixup, random)
        # TensorFlow's gradient of the loss is wrong for targets that do not sum to 1.
        totals = targets.sum(axis=1)
        return inputs, targets / totals[:, None], totals

    variations, size = features.variations_of(indices), epoch_size(features, indices)

    def epoch() -> np.ndarray:
        some = random.permutation(variations)[: size - len(indices)]
        return random.permutation(np.concatenate([indices, some]))

    # What does not fill a batch opens the next epoch, so that every example is seen.
    order = np.concatenate([epoch() for _ in range(math.ceil(batch_size * num_steps / size) + 1)])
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
