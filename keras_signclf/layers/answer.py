"""The last layer of every model."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, TypeAlias

import keras
import numpy as np
from keras import ops

from ..core.errors import InputError
from ..core.example import is_background
from ..kinds import read_description
from .backend import Float32Layer, Shape, Tensor, register

Blocks: TypeAlias = Sequence[Sequence[float]]
"""Pairs of a number of features and their share."""

_SOFTNESS = 0.1  # Of the step from unknown to known, as a share of the way from there to 1.
_LEAST_KEPT = 0.01  # Of the probabilities' differences, so that their order survives rounding.


@dataclass(frozen=True)
class Familiarity:
    """A network of radial basis functions: near 1 at a class's examples, and 0 far from all.

    Attributes:
        columns: The numbers of the features that count, (features,).
        mean: Subtracted from those, (features,).
        scale: Multiplies them, (features,). They are then brought to length 1.
        centres: (features, centres).
        weights: From a Gaussian around each centre to each class's score, (centres, classes).
        threshold: The highest score at which an input is as likely unknown as known.
    """

    columns: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    centres: np.ndarray
    weights: np.ndarray
    threshold: np.ndarray

    def probability_known(self, features: Tensor) -> Tensor:
        """From (batch, features) to (batch, 1)."""
        scaled = (ops.take(features, self.columns, axis=1) - self.mean) * self.scale
        directions = scaled * ops.rsqrt(ops.sum(ops.square(scaled), 1, keepdims=True) + 1e-12)
        offsets = (1 + np.square(self.centres).sum(axis=0)) / 2
        closeness = ops.exp(ops.matmul(directions, self.centres) - offsets)
        score = ops.max(ops.matmul(closeness, self.weights), axis=1, keepdims=True)
        return known_share(score, float(self.threshold), ops.sigmoid)


def deviations_for(blocks: Blocks) -> np.ndarray:
    """The deviation of each feature that gives its block a total variance of its share."""
    return np.concatenate([np.full(int(size), np.sqrt(share / size)) for size, share in blocks])


def known_share(score: Any, threshold: float, sigmoid: Any) -> Any:
    """The probability that an input is known, from its familiarity, by a library's `sigmoid`."""
    steps = (score - threshold) / (_SOFTNESS * (1 - threshold))
    return _LEAST_KEPT + (1 - _LEAST_KEPT) * sigmoid(steps)


@register
class Answer(Float32Layer):
    """Turns logits into calibrated probabilities, and carries the model's description.

    So that one output can also say "none of these", the probability of that is spread evenly over
    all classes. It comes from the `familiarity` of the `features`, which `train` fits. If
    `zeros_mean_nothing`, it is 1 for features that are all zero, as when there is no hand.
    `feature_blocks` give the size of each run of features, and its share in the familiarity.
    """

    def __init__(
        self,
        description: dict[str, Any],
        zeros_mean_nothing: bool = True,
        feature_blocks: Blocks | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.description = read_description(description)
        self.zeros_mean_nothing = zeros_mean_nothing
        self.feature_blocks = feature_blocks
        # Not weights: their shapes follow from the data, long after the layer is built.
        self.familiarity: Familiarity | None = None

    def call(
        self, logits: Tensor, features: Tensor | None = None, training: bool = False
    ) -> Tensor:
        if features is not None and self.zeros_mean_nothing and self.description.abstains:
            found_something = ops.max(ops.abs(features), axis=1, keepdims=True) > 0
            logits = logits * ops.cast(found_something, "float32")
        probabilities = keras.activations.softmax(logits / self.description.temperature)
        if self.familiarity is None or training:
            return probabilities
        names = self.description.class_names
        unknown = 1 - self.familiarity.probability_known(ops.cast(features, "float32"))
        # A background class may sound or look like anything.
        foreground = np.array([[not is_background(name)] for name in names], "float32")
        unknown *= ops.matmul(probabilities, foreground)
        return probabilities + unknown * (1 / len(names) - probabilities)

    def forget_unknowns(self) -> None:
        """Makes the model name a class for every input again."""
        self.familiarity = None
        self.description = replace(self.description, unknown_threshold=None, event_threshold=None)

    def compute_output_shape(self, logits_shape: Shape) -> Shape:
        return logits_shape

    def save_own_variables(self, store: Any) -> None:
        for name, array in vars(self.familiarity).items() if self.familiarity else ():
            store[name] = array

    def load_own_variables(self, store: Any) -> None:
        names = [field.name for field in fields(Familiarity)]
        is_stored = set(names) <= set(store.keys())
        self.familiarity = Familiarity(*(np.array(store[n]) for n in names)) if is_stored else None

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "description": self.description.to_dict(),
            "zeros_mean_nothing": self.zeros_mean_nothing,
            "feature_blocks": self.feature_blocks and [list(each) for each in self.feature_blocks],
        }


def has_answer(model: object) -> bool:
    """Whether this is a Keras model that ends in an `Answer`."""
    layers = getattr(model, "layers", None)
    return bool(layers and isinstance(layers[-1], Answer))


def answer_layer(model: keras.Model) -> Answer:
    """The layer that carries a model's description."""
    if not has_answer(model):
        raise InputError(
            f"Expected a model from keras_signclf, got a {type(model).__name__} that does not "
            "describe its input and classes. Wrap it in `keras_signclf.models.classifier`."
        )
    return model.layers[-1]
