"""The class of the library's models. It is here to be registered with the layers."""

import functools
from dataclasses import replace
from typing import Any

import keras

from ..core.errors import InputError
from ..core.progress import listed
from ..sources.datasets import dataset_classes
from ..sources.hashes import add_hashes
from .answer import answer_layer
from .backend import register


@register
class Classifier(keras.Model):
    """A functional model that checks its class names against those of a dataset.

    Keras sees only the labels' numbers. Without the check, a model that learned from the folders
    `1`, `2` and `3` would call them "0", "1" and "2".
    """

    @functools.wraps(keras.Model.fit)
    def fit(self, x: Any = None, *arguments: Any, **options: Any) -> keras.callbacks.History:
        answer = answer_layer(self)
        names = dataset_classes(x)
        own = answer.description.class_names
        if are_numbered(own) and len(names) == len(own):
            answer.description = replace(answer.description, class_names=names)
        self._check_classes(x)
        self._check_classes(options.get("validation_data"))
        if origin := getattr(x, "origin", None):
            hashes = add_hashes(answer.description.training_hashes, origin.hashes)
            answer.description = replace(answer.description, training_hashes=hashes)
        if answer.familiarity and self._can_change_features():
            answer.forget_unknowns()
            self.predict_function = self.test_function = None
        return super().fit(x, *arguments, **options)

    @functools.wraps(keras.Model.evaluate)
    def evaluate(self, x: Any = None, *arguments: Any, **options: Any) -> Any:
        self._check_classes(x)
        return super().evaluate(x, *arguments, **options)

    def __setattr__(self, name: str, value: Any) -> None:
        # TensorFlow skips an assignment of the present value, and the encoder would stay frozen.
        if name == "trainable" and value and self.built:
            for layer in self.layers:
                layer.trainable = True
        super().__setattr__(name, value)

    def _can_change_features(self) -> bool:
        _, features = answer_layer(self).input
        return bool(keras.Model(self.inputs[0], features).trainable_weights)

    def _check_classes(self, data: Any) -> None:
        own, names = answer_layer(self).description.class_names, dataset_classes(data)
        # With more classes than outputs, a step such as `map` must have changed the labels.
        if own[: len(names)] == names or len(names) > len(own):
            return
        if not (are_numbered(own) and len(names) == len(own) and set(names) != set(own)):
            raise InputError(
                f"The model's outputs stand for {listed(own)}, but the dataset's labels for "
                f"{listed(names)}. Build the model from `dataset.class_names`, or the dataset "
                "with `class_names=keras_signclf.class_names(model)`."
            )


def are_numbered(class_names: tuple[str, ...]) -> bool:
    """Whether these are the names of a model that was built from a count."""
    return class_names == tuple(map(str, range(len(class_names))))
