"""The last layer of every model."""

from typing import Any

import keras
from keras import ops

from ..core.errors import InputError
from ..kinds import read_description
from .backend import Float32Layer, Shape, Tensor, register


@register
class Answer(Float32Layer):
    """Turns logits into calibrated probabilities, and carries the model's description.

    A hand model also passes its `features`, which are all zero when it saw no hand. Every
    class then gets the same probability, so that a single output can say "no answer".
    """

    def __init__(self, description: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.description = read_description(description)

    def call(self, logits: Tensor, features: Tensor | None = None) -> Tensor:
        if features is not None and self.description.abstains:
            found_something = ops.max(ops.abs(features), axis=1, keepdims=True) > 0
            logits = logits * ops.cast(found_something, "float32")
        return keras.activations.softmax(logits / self.description.temperature)

    def compute_output_shape(self, logits_shape: Shape) -> Shape:
        return logits_shape

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "description": self.description.to_dict()}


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
