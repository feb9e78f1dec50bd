"""The linear classifier that every frozen encoder ends in."""

import keras
import numpy as np

from ..core.description import ModelInput
from ..layers.answer import Blocks, deviations_for
from ..layers.signing_hands import SigningHands
from ..layers.standardize import Standardize
from .assembly import DEFAULT_OPTIMIZER, Classes, assemble, names_of, output_layer
from .family import Choices, Range, Recipe
from .parts import STANDARDIZE, Parts

# Heavy smoothing brings a linear head close to least squares, which suits many features and few
# examples. Calibration undoes its effect on confidence.
HEAD_RECIPE = Recipe(num_steps=250, epoch_range=(3, 60), batch_size=64, label_smoothing=0.4)
WEIGHT_DECAYS = Range(1e-4, 0.2)
HEAD_SEARCH: dict[str, Choices] = {
    "learning_rate": Range(0.2, 8.0),
    "weight_decay": WEIGHT_DECAYS,
}
_MAX_CLASSES_SCALED = 32


def with_head(
    backbone: keras.Model,
    classes: Classes,
    spec: ModelInput,
    family: str,
    feature_scales: np.ndarray,
    *,
    dropout: float | keras.Layer,
    learning_rate: float,
    weight_decay: float,
    can_find_nothing: bool = False,
    familiarity_blocks: Blocks | None = None,
) -> keras.Model:
    """Freezes `backbone`, which must have the name `FROZEN`, and adds the head.

    Args:
        backbone: From the raw input to (batch, features).
        classes: Their number or their names.
        spec: The model's input.
        family: The name of the factory.
        feature_scales: The deviation that each feature gets, from `block_scales`.
        dropout: The share of features to drop in training, or a layer that drops them.
        learning_rate: That of SGD with momentum.
        weight_decay: Its weight decay.
        can_find_nothing: Whether `backbone` gives zeros for an input without its subject.
        familiarity_blocks: The size of each run of features, and its share in judging whether an
            input is known. By default, `feature_scales` decide.
    """
    backbone.trainable = False
    inputs = keras.Input(spec.shape, name=backbone.inputs[0].name)
    features = backbone(inputs)
    standardize = Standardize(name=STANDARDIZE)
    x = standardize(features)
    standardize.gamma.assign(feature_scales)
    # A linear layer needs no random start, whose noise a few examples could not undo.
    faint = keras.initializers.RandomNormal(stddev=1e-4)
    if not isinstance(dropout, keras.Layer):
        # One mask serves a whole batch. Drawing one for each row would double a step's time.
        dropout = keras.layers.Dropout(dropout, noise_shape=(1, x.shape[1]))
    logits = output_layer(x, classes, dropout, kernel_initializer=faint)
    optimizer = head_optimizer(learning_rate, weight_decay)
    model = assemble(
        inputs,
        logits,
        classes,
        spec,
        optimizer,
        family,
        features,
        can_find_nothing,
        familiarity_blocks,
    )
    parts = Parts(model)
    parts.describe(gives_hands=isinstance(parts.hand_chooser, SigningHands))
    return model


def with_new_head(
    parts: Parts, *, dropout: float | keras.Layer, learning_rate: float, weight_decay: float
) -> keras.Model:
    """An untrained model that shares the backbone of `parts`, which is slow to build."""
    return with_head(
        parts.backbone,
        parts.description.class_names,
        parts.description.input,
        parts.family_name,
        keras.ops.convert_to_numpy(parts.standardize.gamma),
        dropout=dropout,
        learning_rate=learning_rate,
        weight_decay=weight_decay,
        can_find_nothing=parts.can_find_nothing,
        familiarity_blocks=parts.answer.feature_blocks,
    )


def head_optimizer(learning_rate: float = 2.0, weight_decay: float = 1e-3) -> keras.Optimizer:
    """The optimizer that suits features from `block_scales`."""
    return keras.optimizers.SGD(
        learning_rate, momentum=0.9, weight_decay=weight_decay, name=DEFAULT_OPTIMIZER
    )


def block_scales(classes: Classes, *blocks: tuple[int, float]) -> np.ndarray:
    """Scales that give each block of features, (size, share), a total variance of share a class.

    A softmax learns more slowly the more classes it has. With these scales, one learning rate
    suits any number of features and classes, and smaller shares give a smoother fit.
    """
    count = min(len(names_of(classes)), _MAX_CLASSES_SCALED)
    return np.sqrt(count) * deviations_for(blocks)
