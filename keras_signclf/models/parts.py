"""The only code that looks inside a model's graph."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import keras
import numpy as np

from ..core.description import Description
from ..core.hand import NUM_HANDS, SIGHTING_SIZE
from ..layers.answer import answer_layer, deviations_for
from ..layers.backend import Tensor
from ..layers.hand_chooser import HandChooser
from ..layers.hand_finder import HandFinder, HandNetworks

FROZEN = "frozen_features"
"""The name of the layer or network up to which a model does not learn, unless it is unfrozen."""

STANDARDIZE = "standardize"
"""The name of the layer with which a linear head begins."""

LOGITS = "logits"
"""The name of the last dense layer."""


class Parts:
    """A model as an `encoder`, a head and an `answer`. Every part shares the model's weights.

    Raises:
        InputError: If the model does not describe itself.
    """

    def __init__(self, model: keras.Model) -> None:
        self.model = model
        self.answer = answer_layer(model)
        self._layers = {layer.name: layer for layer in model.layers}

    @property
    def description(self) -> Description:
        """What the model says about itself."""
        return self.answer.description

    def describe(self, **changes: Any) -> None:
        """Changes fields of the description."""
        self.answer.description = replace(self.description, **changes)

    @property
    def family_name(self) -> str:
        """The name of the factory that built the model."""
        return self.description.family or self.model.name  # Formats 1 and 2 have only the latter.

    @property
    def has_linear_head(self) -> bool:
        """Whether the model is a pretrained network and one dense layer."""
        return STANDARDIZE in self._layers

    @property
    def is_unfrozen(self) -> bool:
        """Whether the user has made any of a pretrained network trainable."""
        return self.has_linear_head and any(weight.trainable for weight in self.backbone.weights)

    @property
    def can_find_nothing(self) -> bool:
        """Whether zeros in the encoder's output mean that there is nothing to classify."""
        return self.answer_features is not None and self.answer.zeros_mean_nothing

    @property
    def answer_features(self) -> Tensor | None:
        """What the answer sees beside the logits. In formats 1 and 2, often nothing."""
        _, *features = keras.tree.flatten(self.answer.input)
        return features[0] if features else None

    @property
    def familiarity_weights(self) -> np.ndarray:
        """How much each of the `answer_features` counts in judging whether an input is known."""
        if blocks := self.answer.feature_blocks:
            return deviations_for(blocks)
        if self.has_linear_head:
            return keras.ops.convert_to_numpy(self.standardize.gamma)
        return np.ones(keras.tree.flatten(self.answer.input)[1].shape[1], np.float32)

    @property
    def backbone(self) -> keras.Model:
        """The pretrained network under a linear head."""
        return self._layers[FROZEN]

    @property
    def standardize(self) -> keras.Layer:
        """The first layer of a linear head."""
        return self._layers[STANDARDIZE]

    @property
    def dense(self) -> keras.Layer:
        """The layer that gives the logits of a linear head."""
        return self._layers[LOGITS]

    @property
    def hand_finder(self) -> HandFinder | None:
        """The layer that finds the hands. Formats 1 to 3 have another."""
        return self._in_backbone(HandFinder)

    @property
    def hand_chooser(self) -> HandChooser | None:
        """The layer that leaves out an idle hand."""
        return self._in_backbone(HandChooser)

    def precise_kernels(self) -> list[keras.Variable]:
        """Those that must not be rounded to a few bits."""
        if not self.has_linear_head:
            return []
        # Folded into a linear head, the features' scales span more than a few bits can hold.
        kernels = [self.dense.kernel]
        # Rounding would move every landmark the same way, and so make known hands unfamiliar.
        if finder := self._in_backbone(HandNetworks):
            layers = _with_inner_layers(finder.hand_network)
            kernels += [each.kernel for each in layers if isinstance(each, keras.layers.Dense)]
        return kernels

    def with_sightings(self) -> keras.Model:
        """The model, with the sightings of any hands after the probabilities."""
        if not self.description.gives_hands:
            return self.model
        sightings = keras.tree.flatten(self.answer.input)[1][:, -NUM_HANDS * SIGHTING_SIZE :]
        joined = keras.layers.Concatenate(dtype="float32")([self.model.outputs[0], sightings])
        return keras.Model(self.model.inputs[0], joined)

    def after_hand_finder(self) -> keras.Model:
        """From the output of the `hand_finder` to the probabilities."""
        found = keras.tree.flatten(self._in_backbone(HandFinder).output)[0]
        hands = keras.Input(found.shape[1:])
        features = keras.Model(found, self.backbone.outputs[0])(hands)
        return keras.Model(hands, keras.Model(self._head_start(), self.model.outputs[0])(features))

    @cached_property
    def encoder(self) -> keras.Model:
        """From the input to what the head sees."""
        if self.has_linear_head:
            return self.backbone
        if LOGITS in self._layers:
            return keras.Model(self.model.inputs[0], dense_input(self.model))
        # A user's network that gives logits itself has its own head.
        network = next(layer for layer in self.model.layers if isinstance(layer, keras.Model))
        dense = [layer for layer in network.layers if isinstance(layer, keras.layers.Dense)]
        if not dense or len(dense[-1].input.shape) != 2:
            return network
        inner = network.layers[: network.layers.index(dense[-1])]
        if isinstance(network, keras.Sequential):
            return keras.Sequential([keras.Input(network.input_shape[1:]), *inner])
        return keras.Model(network.inputs[0], dense[-1].input)

    def frozen_part(self) -> keras.Model | None:
        """From the input to where learning starts, if anything lies between."""
        start = self._learning_start()
        return None if start is self.model.inputs[0] else keras.Model(self.model.inputs[0], start)

    def learning_part(self) -> keras.Model:
        """From the end of the frozen part to the logits."""
        return keras.Model(self._learning_start(), keras.tree.flatten(self.answer.input)[0])

    def learning_part_with_features(self) -> keras.Model:
        """From the end of the frozen part to the logits and the `answer_features`, side by side."""
        seen = keras.tree.flatten(self.answer.input)
        joined = keras.layers.Concatenate(dtype="float32")(seen) if len(seen) > 1 else seen[0]
        return keras.Model(self._learning_start(), joined)

    def backbone_layers(self) -> list[keras.Layer]:
        """The pretrained network and all layers in it, each network before its own."""
        return _with_inner_layers(self.backbone)

    def refreeze_attention(self) -> None:
        """Keras 3.12 loads the inner layers of a frozen attention layer as trainable."""
        for layer in _with_inner_layers(self.model):
            if isinstance(layer, keras.layers.MultiHeadAttention) and not layer.trainable:
                for weight in layer.weights:
                    weight.trainable = False

    def _learning_start(self) -> Tensor:
        if FROZEN not in self._layers or self.is_unfrozen:
            return self.model.inputs[0]
        return self._head_start()

    def _in_backbone(self, kind: type) -> Any:
        layers = self.backbone.layers if self.has_linear_head else ()
        return next((layer for layer in layers if isinstance(layer, kind)), None)

    def _head_start(self) -> Tensor:
        # A nested network's own `output` is the one inside it.
        layers = self.model.layers
        return layers[layers.index(self._layers[FROZEN]) + 1].input


def dense_input(network: keras.Model) -> Tensor:
    """What the logits of `network` are made from, or they themselves if it has no such layer."""
    names = [layer.name for layer in network.layers]
    return network.get_layer(LOGITS).input if LOGITS in names else network.outputs[0]


def finds_hands(network: keras.Model) -> bool:
    """Whether a model, or a part of one, holds a `HandFinder`."""
    return any(isinstance(layer, HandFinder) for layer in _with_inner_layers(network))


def _with_inner_layers(layer: keras.Layer) -> list[keras.Layer]:
    networks = [value for value in vars(layer).values() if isinstance(value, keras.Model)]
    inner = layer.layers if isinstance(layer, keras.Model) else networks
    return [layer, *(each for child in inner for each in _with_inner_layers(child))]


def stored_description(config: dict[str, Any]) -> dict[str, Any] | None:
    """The description in the configuration of a saved model, if it has one."""
    layers = config["config"].get("layers") or [{"config": {}}]
    return layers[-1]["config"].get("description")
