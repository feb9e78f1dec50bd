"""A linear head whose settings are variables: tracing it takes longer than fitting it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import keras
import tensorflow as tf

from ..layers.backend import Tensor
from ..models.assembly import inner_optimizer
from ..models.head import with_new_head
from ..models.parts import Parts
from ..training.learner import Learner
from ..training.seeding import seeded


class AdjustableHead:
    """One new head on the features of `learner`, for all trials of a search."""

    def __init__(self, learner: Learner) -> None:
        self._dropout, self._weight_decay = _AdjustableDropout(learner.seed), tf.Variable(0.0)
        with seeded(learner.seed):
            model = with_new_head(
                learner.parts, dropout=self._dropout, learning_rate=1.0, weight_decay=0
            )
        inner_optimizer(model).weight_decay = self._weight_decay
        self._learner = replace(learner, parts=Parts(model))

    @contextmanager
    def adjusted(
        self, learning_rate: float, batch_size: int, dropout: float, weight_decay: float
    ) -> Iterator[Learner]:
        """An untrained learner with these settings, for the length of the block."""
        learner = self._learner
        with learner.undoing():
            learner.recipe = replace(learner.recipe, batch_size=batch_size)
            learner.parts.model.optimizer.learning_rate = learning_rate
            self._dropout.rate.assign(dropout)
            self._weight_decay.assign(weight_decay)
            yield learner


class _AdjustableDropout(keras.layers.Layer):
    def __init__(self, seed: int) -> None:
        super().__init__(dtype="float32")
        self.rate = self.add_weight(shape=(), initializer="zeros", trainable=False)
        self.seed_generator = keras.random.SeedGenerator(seed)

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        if not training:
            return inputs
        # Each row's draws are independent, at a fraction of the cost of one draw for each value.
        rows = keras.random.uniform((tf.shape(inputs)[0], 1), seed=self.seed_generator)
        columns = keras.random.uniform(inputs.shape[1:], seed=self.seed_generator)
        draws = rows + columns
        return tf.where(draws - tf.floor(draws) >= self.rate, inputs / (1 - self.rate), 0)
