"""A factory as a KerasTuner `HyperModel`."""

from typing import Any

import keras
import keras_tuner
import tensorflow as tf

from ..models.assembly import Classes
from ..training.recipes import factory
from .spaces import Factory, name_of, settings


class HyperModel(keras_tuner.HyperModel):
    """Builds a factory's model over its `search_space`, and applies the batch size in `fit`.

    Args:
        model: A factory, or its name.
        classes: Their number or their names.
        **options: Arguments of the factory that stay fixed, such as `sampling_rate`.
    """

    def __init__(self, model: Factory, classes: Classes = 6, **options: Any) -> None:
        super().__init__(name=name_of(model))
        self._options = {"classes": classes, **options}

    def build(self, hp: keras_tuner.HyperParameters) -> keras.Model:
        chosen = settings(self.name, hp)
        del chosen["batch_size"]
        return factory(self.name)(**chosen | self._options)

    def fit(
        self, hp: keras_tuner.HyperParameters, model: keras.Model, x: Any, *args: Any, **kwargs: Any
    ) -> keras.callbacks.History:
        size = settings(self.name, hp)["batch_size"]
        if not isinstance(x, tf.data.Dataset):
            return model.fit(x, *args, **kwargs | {"batch_size": size})
        examples = x.unbatch()
        if x.cardinality() == tf.data.INFINITE_CARDINALITY:
            return model.fit(examples.batch(size), *args, **kwargs)
        # Keras needs the count, or it ends the first epoch with a warning.
        count = int(examples.reduce(0, lambda total, _: total + 1))
        examples = examples.apply(tf.data.experimental.assert_cardinality(count))
        whole_batches = model.distribute_strategy.num_replicas_in_sync > 1 and count >= size
        return model.fit(examples.batch(size, whole_batches), *args, **{"shuffle": False} | kwargs)
