"""A factory as a KerasTuner `HyperModel`."""

import functools
import inspect
import json
from typing import Any

import keras
import keras_tuner
import tensorflow as tf

from ..layers.answer import has_answer
from ..models.assembly import Classes
from ..models.family import Factory
from ..models.parts import Parts
from ..sources.datasets import dataset_classes
from .spaces import declare_settings, family_for

_CLASS_NAMES = "class_names"


class HyperModel(keras_tuner.HyperModel):
    """Builds a factory's model over its `search_space`, and applies the batch size in `fit`.

    Args:
        model: A factory of `keras_signclf.models` or its name, or your own function that returns
            a compiled model. Yours is given those of `classes`, `learning_rate` and `dropout` that
            it takes, and `hp` if it takes that, to declare more with.
        classes: Their number, or their names in the order of the outputs.
        **fixed: Values that are not searched: `batch_size`, or any argument of the factory, such
            as `learning_rate` or `sampling_rate`.

    Raises:
        InputError: If there is no factory of that name.

    Examples:
        >>> train_ds, val_ds = ksc.data.image_dataset("signs", validation=0.2)
        >>> hypermodel = ksc.tuning.HyperModel("sign_cnn", train_ds.class_names, batch_size=16)
        >>> tuner = keras_tuner.RandomSearch(hypermodel, "val_accuracy", max_trials=1)
        >>> tuner.search(train_ds, validation_data=val_ds, verbose=0)
        >>> ksc.class_names(tuner.get_best_models()[0])
        ['fist', 'five', 'two']
    """

    def __init__(self, model: str | Factory, classes: Classes = 6, **fixed: object) -> None:
        self._family = family_for(model)
        super().__init__(name=self._family.name)
        self._factory = self._family.build if isinstance(model, str) else model
        self._classes = classes
        bound = model.keywords if isinstance(model, functools.partial) else {}
        self._fixed: dict[str, Any] = bound | fixed

    def build(self, hp: keras_tuner.HyperParameters) -> keras.Model:
        """A new model with the values in `hp`."""
        settings = declare_settings(self._family, hp, self._fixed) | self._fixed
        del settings["batch_size"]
        learning_rate = settings.pop("learning_rate")
        offered = {"classes": self._classes, "hp": hp, "learning_rate": learning_rate}
        takes = inspect.signature(self._factory).parameters
        model = self._factory(**{key: offered[key] for key in offered if key in takes} | settings)
        if "learning_rate" not in takes:
            model.optimizer.learning_rate = learning_rate
        if _CLASS_NAMES in hp.values:
            Parts(model).describe(class_names=tuple(json.loads(hp.values[_CLASS_NAMES])))
        return model

    def fit(
        self, hp: keras_tuner.HyperParameters, model: keras.Model, x: Any, *args: Any, **kwargs: Any
    ) -> keras.callbacks.History:
        """Keras's `fit`, in batches of the trial's size."""
        settings = declare_settings(self._family, hp, self._fixed) | self._fixed
        if not isinstance(x, tf.data.Dataset):
            return model.fit(x, *args, **kwargs | {"batch_size": settings["batch_size"]})
        built_with = Parts(model).description.class_names if has_answer(model) else ()
        batches = _rebatched(x, settings["batch_size"], model.distribute_strategy)
        history = model.fit(batches, *args, **{"shuffle": False} | kwargs)
        if built_with and Parts(model).description.class_names != built_with:
            # The tuner builds the best model anew, and its checkpoint holds no names.
            hp.Fixed(_CLASS_NAMES, json.dumps(dataset_classes(x)))
        return history


def _rebatched(dataset: tf.data.Dataset, size: int, strategy: Any) -> tf.data.Dataset:
    origin, inputs = getattr(dataset, "origin", None), keras.tree.flatten(dataset.element_spec)[0]
    is_batched = origin is None or inputs.shape.rank > len(origin.input.shape)
    examples = dataset.unbatch() if is_batched else dataset
    if dataset.cardinality() == tf.data.INFINITE_CARDINALITY:
        return examples.batch(size)
    # Keras needs the count, or it ends the first epoch with a warning.
    count = int(examples.reduce(0, lambda total, _: total + 1))
    examples = examples.apply(tf.data.experimental.assert_cardinality(count))
    return examples.batch(size, strategy.num_replicas_in_sync > 1 and count >= size)
