"""The sign tutorial's convolutional network. `docs/reference-models.md` credits it."""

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
    recipe=Recipe(num_steps=1400, batch_size=64, augment=vary_pictures, label_smoothing=0),
    search={
        "learning_rate": Range(1e-3, 2e-2),
        "filters": ([8, 16, 32], [16, 32, 64, 128]),
        "third_block": [False, True],
        "hidden_units": [0, 16, 64, 128],
    },
)
def sign_cnn(
    classes: Classes = 6,
    *,
    image_size: ImageSize = 64,
    filters: Sequence[int] = (8, 16),
    third_block: bool = False,
    hidden_units: int = 0,
    dropout: float = 0.0,
    learning_rate: float = 9e-3,
) -> keras.Model:
    """The sign tutorial's CNN.

    Args:
        classes: Their number, or their names in the order of the outputs.
        image_size: The side of the input in pixels, or its (height, width).
        filters: Of each of the two convolutions.
        third_block: Adds a 2x2 convolution with twice the second one's filters, and a pool of 2.
        hidden_units: Of a dense layer before the output, or 0 for none.
        dropout: The share of the last features that is dropped in training.
        learning_rate: Adam's.

    Returns:
        A compiled model from pixels in 0..255, (batch, height, width, 3), to probabilities, (batch,
        classes).

    Raises:
        InputError: If there are fewer than two classes, or a size is out of range.

    Examples:
        >>> ksc.models.sign_cnn().count_params()
        1310
    """
    spec = ImageInput.sized(image_size)
    inputs = keras.Input(spec.shape, name="pixels")
    x = Normalize255()(inputs)
    blocks = [(filters[0], 4, 8), (filters[1], 2, 4)]
    if third_block:
        blocks.append((2 * filters[1], 2, 2))
    for width, size, pool in blocks:
        x = layers.Conv2D(width, size, padding="same", activation="relu")(x)
        x = layers.MaxPooling2D(pool, padding="same")(x)
    x = layers.Flatten()(x)
    if hidden_units:
        x = layers.Dense(hidden_units, "relu")(x)
    logits = output_layer(x, classes, dropout)
    optimizer = keras.optimizers.Adam(learning_rate)
    return assemble(inputs, logits, classes, spec, optimizer, "sign_cnn")
