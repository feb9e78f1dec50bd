"""Finishing a network into a model that describes itself."""

from collections.abc import Sequence

import keras
import numpy as np
from keras import layers, ops

from ..core.description import Description
from ..core.errors import InputError
from ..core.example import clean_label
from ..kinds.inputs import AudioInput, ImageInput, ModelInput
from ..layers.answer import Answer
from ..layers.forms import Tensor

Classes = int | Sequence[str]
FROZEN = "frozen_features"
"""The name of the layer that ends the part of a model that never learns."""


def classifier(
    network: keras.Model,
    classes: Classes = 6,
    *,
    sampling_rate: int | None = None,
    learning_rate: float = 1e-3,
) -> keras.Model:
    """Makes your own network work with `train`, `evaluate`, `predict`, `scan` and `export`.

    Args:
        network: A built model from raw samples, (batch, samples), or raw pixels,
            (batch, height, width, 3), to a vector. A vector with one value for each class is
            taken as logits or probabilities, and any other gets a dense layer.
        classes: Their number or their names.
        sampling_rate: Of the samples, in hertz. Only for sounds.
        learning_rate: Adam's.

    >>> network = keras.Sequential([keras.Input((32, 32, 3)), keras.layers.Flatten()])
    >>> classifier(network, ["open", "closed"]).output_shape
    (None, 2)
    """
    if not getattr(network, "inputs", None) or len(network.outputs[0].shape) != 2:
        raise InputError("Expected a network that starts with `keras.Input` and ends in a vector.")
    shape = tuple(network.inputs[0].shape[1:])
    spec: ModelInput
    if len(shape) == 1 and shape[0] and sampling_rate:
        spec = AudioInput(sampling_rate, shape[0])
    elif len(shape) == 3 and all(shape) and shape[2] == 3:
        spec = ImageInput(shape[0], shape[1])
    else:
        raise InputError(
            "Expected a network that takes (height, width, 3), or (samples,) together with "
            f"`sampling_rate`. Got the shape {shape} and sampling_rate={sampling_rate}."
        )
    inputs = keras.Input(shape)
    x = network(inputs)
    if x.shape[-1] != len(names_of(classes)):
        x = output_layer(x, classes)
    elif _gives_probabilities(network, shape):
        x = ops.log(ops.cast(x, "float32") + 1e-12)
    return assemble(inputs, x, classes, spec, keras.optimizers.Adam(learning_rate), "classifier")


def names_of(classes: Classes) -> tuple[str, ...]:
    is_count = isinstance(classes, int | np.integer)
    names = tuple(map(clean_label, range(classes) if is_count else classes))  # type: ignore[arg-type]
    if isinstance(classes, str) or len(set(names)) < max(2, len(names)):
        raise InputError(f"Expected 2 or more classes, as a count or distinct names: {classes!r}.")
    return names


def output_layer(x: Tensor, classes: Classes, dropout: float = 0.0, **options: object) -> Tensor:
    if dropout:
        x = layers.Dropout(dropout)(x)
    return layers.Dense(len(names_of(classes)), name="logits", **options)(x)


def assemble(
    inputs: Tensor,
    logits: Tensor,
    classes: Classes,
    spec: ModelInput,
    optimizer: keras.Optimizer,
    name: str,
    features: Tensor | None = None,
) -> keras.Model:
    answer = Answer(Description(names_of(classes), spec).to_dict(), name="answer")
    outputs = answer(logits) if features is None else answer(logits, features)
    return compile_for_labels(keras.Model(inputs, outputs, name=name), optimizer)


def compile_for_labels(model: keras.Model, optimizer: keras.Optimizer | str) -> keras.Model:
    model.compile(optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


def _gives_probabilities(network: keras.Model, shape: tuple[int, ...]) -> bool:
    probes = np.random.default_rng(0).random((2, *shape), np.float32)
    outputs = ops.convert_to_numpy(network(probes)).astype(np.float32)
    return bool((outputs >= 0).all() and np.allclose(outputs.sum(axis=1), 1, atol=1e-2))
