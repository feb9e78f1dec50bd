"""The last layer of every model."""

from typing import Any

import keras
from keras import ops

from ..core.description import Description
from .forms import Float32Layer, Shape, Tensor, register


@register
class Answer(Float32Layer):
    """Turns logits into calibrated probabilities, and carries the model's description.

    A hand model also passes its `features`, which are all zero when it saw no hand. Every
    class then gets the same probability, so that a single output can say "no answer".
    """

    def __init__(self, description: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.description = Description.from_dict(description)

    def call(self, logits: Tensor, features: Tensor | None = None) -> Tensor:
        if features is not None and self.description.abstains:
            logits *= ops.cast(ops.max(ops.abs(features), axis=1, keepdims=True) > 0, "float32")
        return keras.activations.softmax(logits / self.description.temperature)

    def compute_output_shape(self, logits_shape: Shape) -> Shape:
        return logits_shape

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"description": self.description.to_dict()}
