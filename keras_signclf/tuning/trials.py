"""Running one trial on features that were computed once."""

import gc
from dataclasses import replace
from functools import cached_property

import keras
import numpy as np
import tensorflow as tf
from keras_tuner import HyperParameters

from ..layers.forms import Tensor
from ..models.assembly import FROZEN, compile_for_labels
from ..models.head import STANDARDIZE
from ..training.calibration import calibrated_loss
from ..training.job import Candidate
from ..training.learner import Learner
from .spaces import settings
from .tuner import OBJECTIVE

_MAX_TRAINING_SCORED = 1000


class Trials:
    """Fits variants of `candidate` on `training`, and scores them on `held_out`."""

    def __init__(
        self, candidate: Candidate, training: np.ndarray, held_out: np.ndarray, seed: int
    ) -> None:
        self.candidate, self.training, self.held_out = candidate, training, held_out
        self._seed = seed

    def run(self, hp: HyperParameters, epochs: int) -> dict[str, float]:
        chosen = settings(self.candidate.model.name, hp)
        if self.candidate.recipe.is_frozen:
            learner = self._head.adjusted(**chosen)
        else:
            gc.collect()  # The last trial's weights hang in reference cycles.
            learner = self.candidate.learner(self._seed, **chosen)
        learner.fit(self.training, epochs=epochs)
        seen = self.training[:: 1 + len(self.training) // _MAX_TRAINING_SCORED]
        logits, labels = learner.logits(self.held_out), learner.labels[self.held_out]
        if not np.isfinite(logits).all():
            raise FloatingPointError("Training diverged: the outputs are not finite.")
        accuracy = float((logits.argmax(axis=1) == labels).mean())
        loss = calibrated_loss(logits, labels)
        return {
            "accuracy": learner.scores(seen)["accuracy"],
            "val_accuracy": accuracy,
            "val_loss": loss,
            # The loss breaks ties, and never outweighs one example.
            OBJECTIVE: accuracy - loss / (1 + loss) / len(labels),
        }

    @cached_property
    def _head(self) -> "_AdjustableHead":
        return _AdjustableHead(self.candidate, self._seed)


class _AdjustableHead:
    """A linear head whose settings are variables: tracing it takes longer than fitting it."""

    def __init__(self, candidate: Candidate, seed: int) -> None:
        self._dropout, self._weight_decay = _AdjustableDropout(seed), tf.Variable(0.0)

        def clone(layer: keras.Layer) -> keras.Layer:
            if isinstance(layer, keras.layers.Dropout):
                return self._dropout
            return layer if layer.name == FROZEN else type(layer).from_config(layer.get_config())

        model = keras.models.clone_model(candidate.model, clone_function=clone)
        model.get_layer(STANDARDIZE).gamma.assign(candidate.model.get_layer(STANDARDIZE).gamma)
        optimizer = candidate.model.optimizer
        optimizer = type(optimizer).from_config(optimizer.get_config())
        optimizer.weight_decay = self._weight_decay
        compile_for_labels(model, optimizer)
        self._learner = Learner(model, candidate.recipe, candidate.features, seed)

    def adjusted(
        self, learning_rate: float, batch_size: int, dropout: float, weight_decay: float
    ) -> Learner:
        learner = self._learner
        learner.start_over()
        learner.recipe = replace(learner.recipe, batch_size=batch_size)
        learner.model.optimizer.learning_rate = learning_rate
        self._dropout.rate.assign(dropout)
        self._weight_decay.assign(weight_decay)
        return learner


class _AdjustableDropout(keras.layers.Layer):
    def __init__(self, seed: int) -> None:
        super().__init__(dtype="float32")
        self.rate = self.add_weight((), "zeros", trainable=False)
        self.seed_generator = keras.random.SeedGenerator(seed)

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        if not training:
            return inputs
        # Each row's draws are independent, at a fraction of the cost of one draw for each value.
        rows, columns = (
            keras.random.uniform(shape, seed=self.seed_generator)
            for shape in ((tf.shape(inputs)[0], 1), inputs.shape[1:])
        )
        draws = rows + columns
        return tf.where(draws - tf.floor(draws) >= self.rate, inputs / (1 - self.rate), 0)
