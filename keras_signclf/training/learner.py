"""Fitting the part of a model that learns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import ops

from ..core import progress
from ..core.errors import InputError
from ..core.hand import NUM_HANDS, SIGHTING_SIZE
from ..core.outcome import Outcome
from ..models.family import Recipe
from ..models.parts import Parts
from ..runtimes.exported import Run
from ..runtimes.running import runner, trace
from .batches import epoch_size, training_batches
from .calibration import cross_entropy
from .callbacks import RATE_CALLBACKS, AddLogs, Advance, CosineSchedule, ForWholeModel
from .features import Features
from .idle_hands import without_idle_hands
from .statistics import set_statistics
from .variations import add_variations

History = dict[str, list[float]]
_STEPS_AT_ONCE, _MIN_EXECUTIONS = 8, 6


class Diverged(InputError):
    """The loss stopped being a number."""


@dataclass(eq=False)
class Learner:
    """Fits a model in place, on features that were computed once.

    Attributes:
        parts: The model.
        recipe: How to fit it.
        features: What its frozen part gives for each example.
        seed: Of the batches' order and augmentation.
    """

    parts: Parts
    recipe: Recipe
    features: Features
    seed: int

    @cached_property
    def labels(self) -> np.ndarray:
        """The number of each example's class."""
        return self.features.data.labels(self.parts.description.class_names)

    @property
    def is_linear(self) -> bool:
        """Whether only a linear head learns, which takes a fraction of a second."""
        return self.parts.has_linear_head and not self.parts.is_unfrozen

    @contextmanager
    def undoing(self) -> Iterator[None]:
        """Takes back all that the block teaches the model, and keeps what it has traced."""
        variables = self._network.variables + self.parts.model.optimizer.variables
        values, answer = [variable.numpy() for variable in variables], self.parts.answer
        description, familiarity = answer.description, answer.familiarity
        try:
            yield
        finally:
            for variable, value in zip(variables, values, strict=True):
                variable.assign(value)
            answer.description, answer.familiarity = description, familiarity

    def prepare(self, training: np.ndarray) -> None:
        """Computes the features, and for a linear head those of the variations of `training`."""
        self.features.compute()
        if self.is_linear:
            add_variations(self.features, training, self.seed)

    def embeddings(self, training: np.ndarray) -> Features:
        """What the answer judges familiarity by, with the variations of `training`."""
        features = self.features
        if not self.is_linear:
            network = keras.Model(self.parts.model.inputs[0], self.parts.answer_features)
            features = Features(self.parts, features.data, network)
        add_variations(features, training, self.seed)
        return features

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
        steps = max(1, epoch_size(self.features, indices) // batch_size)
        if self.is_linear:
            rows = np.concatenate([indices, self.features.variations_of(indices)])
            set_statistics(self.parts.standardize, self.features, rows, self.labels)
        # Python's work between steps outweighs a linear head's own. Skip it if nobody watches.
        is_watched = validation is not None or callbacks
        is_long = epochs * steps >= _MIN_EXECUTIONS * _STEPS_AT_ONCE
        self._network.steps_per_execution = 1
        if self.is_linear and is_long and not is_watched:
            self._network.steps_per_execution, epochs, steps = _STEPS_AT_ONCE, 1, epochs * steps
        dataset = training_batches(
            self.features,
            self.labels[self.features.origins],
            indices,
            num_classes=len(self.parts.description.class_names),
            recipe=self.recipe,
            batch_size=batch_size,
            num_steps=epochs * steps,
            seed=self.seed,
        )
        with progress.bar(title, epochs) as advance:
            own: list[Any] = [Advance(advance)]
            if validation is not None and len(validation):
                own.append(AddLogs(lambda: self._validation_logs(validation)))
            if not self._has_own_schedule(callbacks):
                own.append(CosineSchedule(steps, epochs, peak_rate))
            watchers = ForWholeModel(own, callbacks, self._network, self.parts.model)
            watchers.set_params({"verbose": 0, "epochs": epochs, "steps": steps})
            history = self._network.fit(
                dataset, epochs=epochs, steps_per_epoch=steps, callbacks=watchers, shuffle=False
            ).history
        if not np.isfinite(history["loss"][-1]):
            raise Diverged("Training diverged: the loss is not finite. Lower the learning rate.")
        return history

    def logits(self, indices: np.ndarray) -> np.ndarray:
        """Of these examples, before calibration."""
        return np.concatenate([self._run(rows) for _, rows in self.features.chunks(indices)])

    def accuracy(self, indices: np.ndarray) -> float:
        """The share of these examples whose likeliest class is right."""
        return float((self.logits(indices).argmax(axis=1) == self.labels[indices]).mean())

    def outcomes(self, indices: np.ndarray) -> list[Outcome]:
        """What `predict` would make of these examples, from the features at hand."""
        outcomes = []
        for chunk, rows in self.features.chunks(indices):
            if self.is_linear and (layer := self.parts.hand_chooser):
                rows = without_idle_hands(layer, self.features, chunk, rows)
            outcomes += self.outcomes_of(chunk, rows)
        return outcomes

    def outcomes_of(self, indices: np.ndarray, rows: np.ndarray) -> list[Outcome]:
        """The same, from given features of these examples."""
        decoded = self.features.data.arrays.take(indices)
        return list(map(self.parts.description.outcome, decoded, self._outputs(rows)))

    def _outputs(self, rows: np.ndarray) -> np.ndarray:
        if self.parts.is_unfrozen:  # The rows are raw inputs.
            return runner(self.parts.model, self.parts.description)(rows)
        if self.is_linear:
            logits, features = self._run(rows), rows
        else:
            num_classes = len(self.parts.description.class_names)
            logits, features = np.hsplit(self._with_features[1](rows), [num_classes])
        inputs = [logits] if self.parts.answer_features is None else [logits, features]
        outputs = ops.convert_to_numpy(self.parts.answer(*map(ops.convert_to_tensor, inputs)))
        if self.parts.description.gives_hands:
            return np.hstack([outputs, features[:, -NUM_HANDS * SIGHTING_SIZE :]])
        return outputs

    @cached_property
    def _with_features(self) -> tuple[keras.Model, Run]:
        network = self.parts.learning_part_with_features()  # Its graph refers to it weakly.
        return network, trace(network)

    @cached_property
    def _network(self) -> keras.Model:
        if self.parts.has_linear_head:
            self.parts.standardize.trainable = False  # `fit` sets exact statistics.
        network, optimizer = self.parts.learning_part(), self.parts.model.optimizer
        network.compile(
            optimizer,
            keras.losses.CategoricalCrossentropy(from_logits=True),
            metrics=[keras.metrics.CategoricalAccuracy("accuracy")],
            jit_compile=False,
        )
        if not optimizer.built:
            optimizer.build(network.trainable_variables)
        return network

    @cached_property
    def _run(self) -> Run:
        return trace(self._network)

    def _has_own_schedule(self, callbacks: Sequence[keras.callbacks.Callback]) -> bool:
        is_constant = isinstance(self.parts.model.optimizer.learning_rate, keras.Variable)
        return not is_constant or any(isinstance(each, RATE_CALLBACKS) for each in callbacks)

    def _validation_logs(self, indices: np.ndarray) -> dict[str, float]:
        """Keras's own validation is slower, and fails on uneven shares of several devices."""
        logits, labels = self.logits(indices), self.labels[indices]
        return {
            "val_loss": cross_entropy(logits, labels, self.recipe.label_smoothing),
            "val_accuracy": float((logits.argmax(axis=1) == labels).mean()),
        }
