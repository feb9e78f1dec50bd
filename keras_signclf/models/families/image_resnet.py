"""A small picture model that trains from scratch."""

from functools import partial

import keras
from keras import layers

from ...kinds.picture.augmentation import vary_pictures
from ...kinds.picture.input import ImageInput, ImageSize
from ...kinds.picture.sizing import sizes_from_pictures
from ...layers import Normalize255
from ..assembly import Classes, assemble, output_layer
from ..encoders.resnet import small_resnet
from ..family import Range, Recipe, Role, register_family
from ..head import WEIGHT_DECAYS


@register_family(
    kind=ImageInput.kind,
    recipe=Recipe(num_steps=1200, augment=vary_pictures),
    search={
        "learning_rate": Range(5e-4, 2e-2),
        "width": [8, 16, 24],
        "weight_decay": WEIGHT_DECAYS,
    },
    sizes=partial(sizes_from_pictures, smallest=32, largest=64),
    role=Role(preference=3),
)
def image_resnet(
    classes: Classes = 6,
    *,
    image_size: ImageSize = 64,
    width: int = 16,
    dropout: float = 0.1,
    learning_rate: float = 5e-3,
    weight_decay: float = 0.05,
) -> keras.Model:
    """A residual network on pixels, which needs no download.

    Args:
        classes: Their number, or their names in the order of the outputs.
        image_size: The side of the input in pixels, or its (height, width).
        width: The number of filters in the first convolution.
        dropout: The share of the last features that is dropped in training.
        learning_rate: AdamW's.
        weight_decay: AdamW's.

    Returns:
        A compiled model from pixels in 0..255, (batch, height, width, 3), to probabilities, (batch,
        classes).

    Raises:
        InputError: If there are fewer than two classes, or a size is out of range.

    Examples:
        >>> ksc.models.image_resnet(3, image_size=(48, 64)).input_shape
        (None, 48, 64, 3)
    """
    spec = ImageInput.sized(image_size)
    inputs = keras.Input(spec.shape, name="pixels")
    x = layers.GlobalAveragePooling2D()(small_resnet(Normalize255()(inputs), width))
    logits = output_layer(x, classes, dropout)
    optimizer = keras.optimizers.AdamW(learning_rate, weight_decay)
    return assemble(inputs, logits, classes, spec, optimizer, "image_resnet")
