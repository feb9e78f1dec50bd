"""A user's own network as a model of this library."""

import keras
import numpy as np
from keras import ops

from ..core.errors import InputError
from ..kinds import KINDS
from .assembly import Classes, assemble, names_of, output_layer


def classifier(
    network: keras.Model,
    classes: Classes = 6,
    *,
    sampling_rate: int | None = None,
    learning_rate: float = 1e-3,
) -> keras.Model:
    """Makes your own network work with `train`, `evaluate`, `predict`, `scan` and `export`.

    Args:
        network: A built model to a vector from raw samples, (batch, samples), or from raw pixels,
            (batch, height, width, 3) or (batch, frames, height, width, 3). A vector with one value
            for each class is taken as logits or probabilities, and any other gets a dense layer.
        classes: Their number, or their names in the order of the outputs.
        sampling_rate: Of the samples, in hertz. Only for sounds.
        learning_rate: Adam's.

    Returns:
        A compiled model that shares the weights of `network`, and gives (batch, classes)
        probabilities.

    Raises:
        InputError: If the network's input or output has another shape.

    Examples:
        >>> network = keras.Sequential([keras.Input((32, 32, 3)), keras.layers.Flatten()])
        >>> ksc.models.classifier(network, ["open", "closed"]).output_shape
        (None, 2)
    """
    if not getattr(network, "inputs", None) or len(network.outputs[0].shape) != 2:
        raise InputError("Expected a network that starts with `keras.Input` and ends in a vector.")
    shape = tuple(network.inputs[0].shape[1:])
    specs = (kind.input_for(shape, sampling_rate) for kind in KINDS.values() if all(shape))
    spec = next(filter(None, specs), None)
    if spec is None:
        raise InputError(
            "Expected a network that takes (height, width, 3), (frames, height, width, 3), or "
            "(samples,) together with `sampling_rate`. "
            f"Got the shape {shape} and sampling_rate={sampling_rate}."
        )
    inputs = keras.Input(shape)
    x = network(inputs)
    if x.shape[-1] != len(names_of(classes)):
        x = output_layer(x, classes)
    elif _gives_probabilities(network, shape):
        x = ops.log(ops.cast(x, "float32") + 1e-12)
    return assemble(inputs, x, classes, spec, keras.optimizers.Adam(learning_rate), "classifier")


def _gives_probabilities(network: keras.Model, shape: tuple[int, ...]) -> bool:
    probes = np.random.default_rng(0).random((2, *shape), np.float32)
    outputs = ops.convert_to_numpy(network(probes)).astype(np.float32)
    return bool((outputs >= 0).all() and np.allclose(outputs.sum(axis=1), 1, atol=1e-2))
