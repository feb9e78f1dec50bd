"""The linear classifier that every frozen backbone ends in."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import layers

from ..kinds.inputs import ImageInput, ModelInput
from .assembly import FROZEN, Classes, assemble, names_of, output_layer

STANDARDIZE = "standardize"
_MAX_CLASSES_SCALED = 32


def with_head(
    backbone: keras.Model,
    classes: Classes,
    spec: ModelInput,
    name: str,
    importance: np.ndarray,
    *,
    dropout: float,
    learning_rate: float,
    weight_decay: float,
) -> keras.Model:
    """Freezes `backbone` and adds the head. `importance` scales each standardised feature."""
    backbone.trainable = False
    inputs = keras.Input(spec.shape, name=backbone.inputs[0].name)
    features = backbone(inputs)
    standardize = layers.BatchNormalization(
        momentum=0.9, epsilon=1e-4, center=False, dtype="float32", name=STANDARDIZE
    )
    x = standardize(features)
    standardize.gamma.assign(importance)
    # A linear layer needs no random start, whose noise a few examples could not undo.
    faint = keras.initializers.RandomNormal(stddev=1e-4)
    logits = output_layer(x, classes, dropout, kernel_initializer=faint)
    optimizer = keras.optimizers.SGD(learning_rate, momentum=0.9, weight_decay=weight_decay)
    needs_hand = isinstance(spec, ImageInput) and spec.needs_hand
    return assemble(
        inputs, logits, classes, spec, optimizer, name, features if needs_hand else None
    )


def with_new_head(model: keras.Model, **options: Any) -> keras.Model:
    """A model that shares the backbone of `model`, which is slow to build."""
    description = model.layers[-1].description
    importance = keras.ops.convert_to_numpy(model.get_layer(STANDARDIZE).gamma)
    classes, spec = description.class_names, description.input
    return with_head(model.get_layer(FROZEN), classes, spec, model.name, importance, **options)


def shares(classes: Classes, *blocks: Sequence[float]) -> np.ndarray:
    """Scales that give each block of features, (size, share), a total variance of share a class.

    A softmax learns more slowly the more classes it has. With these scales, one learning rate
    suits any number of features and classes, and smaller shares give a smoother fit.
    """
    count = min(len(names_of(classes)), _MAX_CLASSES_SCALED)
    return np.concatenate([np.full(int(n), np.sqrt(count * share / n)) for n, share in blocks])
