"""The sign tutorial's dense network. `docs/reference-models.md` credits it."""

from collections.abc import Sequence

import keras
from keras import layers

from ...kinds.picture.augmentation import vary_pictures
from ...kinds.picture.input import ImageInput, ImageSize
from ...layers import Normalize255
from ..assembly import Classes, assemble, output_layer
from ..family import Range, Recipe, register_family


@register_family(
    kind=ImageInput.kind,
    recipe=Recipe(num_steps=5000, epoch_range=(5, 200), augment=vary_pictures, label_smoothing=0),
    search={"learning_rate": Range(3e-5, 2e-3), "hidden_units": ([25, 64, 128], [12, 32, 64])},
)
def sign_mlp(
    classes: Classes = 6,
    *,
    image_size: ImageSize = 64,
    hidden_units: Sequence[int] = (25, 12),
    dropout: float = 0.0,
    learning_rate: float = 1e-4,
) -> keras.Model:
    """The sign tutorial's dense network.

    Args:
        classes: Their number, or their names in the order of the outputs.
        image_size: The side of the input in pixels, or its (height, width).
        hidden_units: Of each dense layer before the output.
        dropout: The share of the first dense layer's outputs that is dropped in training.
        learning_rate: Adam's.

    Returns:
        A compiled model from pixels in 0..255, (batch, height, width, 3), to probabilities, (batch,
        classes).

    Raises:
        InputError: If there are fewer than two classes, or a size is out of range.

    Examples:
        >>> ksc.models.sign_mlp().count_params()
        307615
    """
    spec = ImageInput.sized(image_size)
    inputs = keras.Input(spec.shape, name="pixels")
    x = layers.Flatten()(Normalize255()(inputs))
    for depth, units in enumerate(hidden_units):
        x = layers.Dense(units, "relu")(x)
        if dropout and depth == 0:
            x = layers.Dropout(dropout)(x)
    optimizer = keras.optimizers.Adam(learning_rate)
    return assemble(inputs, output_layer(x, classes), classes, spec, optimizer, "sign_mlp")
