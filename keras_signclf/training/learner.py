"""Fitting the part of a model that learns."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from ..core import progress
from ..core.errors import InputError
from ..data.augmentation import mix_up
from ..data.batches import batches
from ..models.head import STANDARDIZE
from ..runtimes.running import trace
from .calibration import class_weights, cross_entropy
from .callbacks import AddLogs, Advance, ForWholeModel, OneCycle
from .features import Features, frozen_output
from .recipes import Recipe
from .statistics import set_statistics

History = dict[str, list[float]]
_STEPS_AT_ONCE = 8


class Diverged(InputError):
    """The loss stopped being a number."""


class Learner:
    """Fits `model` in place, on features that were computed once. It can start over cheaply."""

    def __init__(self, model: keras.Model, recipe: Recipe, features: Features, seed: int) -> None:
        self.model, self.recipe, self.features, self._seed = model, recipe, features, seed
        self.class_names = model.layers[-1].description.class_names
        self.labels = features.data.labels(self.class_names)
        if recipe.is_frozen:
            model.get_layer(STANDARDIZE).trainable = False  # `fit` sets exact statistics.
        logits = keras.tree.flatten(model.layers[-1].input)[0]
        self._part = keras.Model(frozen_output(model), logits)
        self._part.compile(
            model.optimizer,
            keras.losses.CategoricalCrossentropy(from_logits=True),
            metrics=[keras.metrics.CategoricalAccuracy("accuracy")],
            jit_compile=False,
        )
        if not model.optimizer.built:
            model.optimizer.build(self._part.trainable_variables)
        self._run = trace(self._part)
        self._start: list[tuple[Any, np.ndarray]] = []

    def start_over(self) -> None:
        """Returns to the weights at the first call, without tracing anything again."""
        for variable, value in self._start:
            variable.assign(value)
        variables = self._part.variables + self.model.optimizer.variables
        self._start = self._start or [(variable, variable.numpy()) for variable in variables]

    def fit(
        self,
        indices: np.ndarray,
        *,
        epochs: int | None = None,
        validation: np.ndarray | None = None,
        callbacks: Sequence[keras.callbacks.Callback] = (),
        peak_rate: float = 1.0,
        title: str = "Training",
    ) -> History:
        """Fits on `indices`. `peak_rate` is the share of the learning rate to rise to."""
        epochs = epochs or self.recipe.epochs_for(len(indices))
        # Whole batches that divide evenly: a device with no share turns its statistics to NaN.
        replicas = tf.distribute.get_strategy().num_replicas_in_sync
        batch_size = max(1, min(self.recipe.batch_size, len(indices)) // replicas) * replicas
        steps = max(1, len(indices) // batch_size)
        if self.recipe.is_frozen:
            set_statistics(self.model, self.features, indices, self.labels)
        # Python's work between steps outweighs a linear head's own. Skip it if nobody watches.
        self._part.steps_per_execution = 1
        is_watched = validation is not None or callbacks
        if self.recipe.is_frozen and not is_watched and epochs * steps >= 6 * _STEPS_AT_ONCE:
            self._part.steps_per_execution, epochs, steps = _STEPS_AT_ONCE, 1, epochs * steps
        with progress.bar(title, epochs) as advance:
            own: list[Any] = [Advance(advance)]
            if validation is not None and len(validation):
                own.append(AddLogs(lambda: self.scores(validation, prefix="val_")))
            if isinstance(self.model.optimizer.learning_rate, keras.Variable):
                own.append(OneCycle(steps, epochs, peak_rate))
            watchers = ForWholeModel(own, callbacks, self._part, self.model)
            watchers.set_params({"verbose": 0, "epochs": epochs, "steps": steps})
            history = self._part.fit(
                self._training_batches(indices, batch_size, epochs * steps),
                epochs=epochs,
                steps_per_epoch=steps,
                callbacks=watchers,
                shuffle=False,
            ).history
        if not np.isfinite(history["loss"][-1]):
            raise Diverged("Training diverged: the loss is not finite. Lower the learning rate.")
        return history

    def logits(self, indices: np.ndarray) -> np.ndarray:
        return np.concatenate([self._run(rows) for _, rows in self.features.chunks(indices)])

    def scores(self, indices: np.ndarray, prefix: str = "") -> dict[str, float]:
        """Loss and accuracy. Keras's validation is slower, and fails on uneven device shares."""
        logits, labels = self.logits(indices), self.labels[indices]
        return {
            f"{prefix}loss": cross_entropy(logits, labels, self.recipe.label_smoothing),
            f"{prefix}accuracy": float((logits.argmax(axis=1) == labels).mean()),
        }

    def _training_batches(self, indices: np.ndarray, size: int, count: int) -> tf.data.Dataset:
        recipe, random = self.recipe, np.random.default_rng(self._seed)
        num_classes = len(self.class_names)
        weights = class_weights(np.bincount(self.labels[indices], minlength=num_classes))
        weights /= weights[self.labels[indices]].mean()
        smooth = np.eye(num_classes) * (1 - recipe.label_smoothing)
        table = ((smooth + recipe.label_smoothing / num_classes) * weights[:, None]).astype("f")

        def load(batch: np.ndarray) -> tuple[np.ndarray, ...]:
            inputs, targets = self.features.take(batch), table[self.labels[batch]]
            if recipe.augment:
                inputs = recipe.augment(inputs, random)
            if recipe.mixup:
                inputs, targets = mix_up(inputs, targets, recipe.mixup, random)
            # TensorFlow's gradient of the loss is wrong for targets that do not sum to 1.
            totals = targets.sum(axis=1)
            return inputs, targets / totals[:, None], totals

        # What does not fill a batch opens the next epoch, so that every example is seen.
        rounds = -(-size * count // len(indices)) + 1
        order = np.concatenate([random.permutation(indices) for _ in range(rounds)])
        return batches(load, order, size, drop_remainder=True)
