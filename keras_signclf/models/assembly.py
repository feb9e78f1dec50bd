"""Finishing a network into a model that describes itself."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, TypeAlias

import keras
from keras import layers

from ..core.description import Description, ModelInput
from ..core.errors import InputError
from ..core.example import clean_label
from ..layers.answer import Answer, Blocks
from ..layers.backend import Tensor
from ..layers.classifier import Classifier
from .parts import LOGITS, dense_input

Classes: TypeAlias = int | Sequence[str]
"""The number of classes, or their names in the order of the outputs."""

DEFAULT_OPTIMIZER = "signclf_default"
"""The name of an optimizer that the library chose, and so may replace."""


def names_of(classes: Classes) -> tuple[str, ...]:
    """The names of the classes. Those of a count are "0", "1" and so on."""
    given: Any = range(int(classes)) if isinstance(classes, Integral) else classes
    names = tuple(map(clean_label, given))
    if isinstance(classes, str) or len(set(names)) < max(2, len(names)):
        raise InputError(f"Expected 2 or more classes, as a count or distinct names: {classes!r}.")
    return names


def output_layer(
    x: Tensor, classes: Classes, dropout: float | keras.Layer = 0.0, **options: object
) -> Tensor:
    """Dropout, as a rate or a layer, and a dense layer with `options` that gives the logits."""
    if isinstance(dropout, keras.Layer):
        x = dropout(x)
    elif dropout:
        x = layers.Dropout(dropout)(x)
    return layers.Dense(len(names_of(classes)), name=LOGITS, **options)(x)


def assemble(
    inputs: Tensor,
    logits: Tensor,
    classes: Classes,
    spec: ModelInput,
    optimizer: keras.Optimizer,
    family: str,
    features: Tensor | None = None,
    can_find_nothing: bool = False,
    feature_blocks: Blocks | None = None,
) -> keras.Model:
    """A compiled model, which judges from `features` whether an input is any of its classes.

    By default they are what the last dense layer sees. If `can_find_nothing`, zeros there mean
    that there is no answer. `Answer` describes `feature_blocks`.
    """
    if features is None:
        features = dense_input(keras.Model(inputs, logits))
    description = Description(names_of(classes), spec, family).to_dict()
    outputs = Answer(description, can_find_nothing, feature_blocks, name="answer")(logits, features)
    return compile_for_labels(Classifier(inputs, outputs, name=family), optimizer)


def compile_for_labels(model: keras.Model, optimizer: keras.Optimizer) -> keras.Model:
    """Compiles for integer labels, and returns `model`."""
    model.compile(optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


def inner_optimizer(model: keras.Model) -> keras.Optimizer:
    """The model's optimizer, without the wrapper that Keras adds under `mixed_float16`."""
    return getattr(model.optimizer, "inner_optimizer", model.optimizer)


def fresh_optimizer(model: keras.Model) -> keras.Optimizer:
    """One like the model's. An optimizer that has run is tied to the weights that it ran on."""
    if getattr(model, "optimizer", None) is None:
        return keras.optimizers.Adam(name=DEFAULT_OPTIMIZER)
    optimizer = inner_optimizer(model)
    return type(optimizer).from_config(optimizer.get_config())
