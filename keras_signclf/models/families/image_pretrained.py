"""A picture model on a frozen ResNet-18, for photos that show no single hand."""

import keras
from keras import layers

from ...kinds.picture.input import ImageInput, ImageSize
from ..assembly import Classes
from ..encoders.resnet import RESNET, fill_resnet18, resnet18_stages
from ..family import Role, register_family
from ..head import HEAD_RECIPE, HEAD_SEARCH, block_scales, with_head
from ..parts import FROZEN


@register_family(
    kind=ImageInput.kind,
    recipe=HEAD_RECIPE,
    search=HEAD_SEARCH,
    role=Role(preference=2),
)
def image_pretrained(
    classes: Classes = 6,
    *,
    image_size: ImageSize = 160,
    dropout: float = 0.1,
    learning_rate: float = 2.0,
    weight_decay: float = 1e-3,
    weights: str | None = "pretrained",
) -> keras.Model:
    """A frozen ResNet-18, with a linear head on its last three stages.

    Args:
        classes: Their number, or their names in the order of the outputs.
        image_size: The side of the input in pixels, or its (height, width).
        dropout: The share of the last features that is dropped in training.
        learning_rate: That of SGD with momentum. It is high because the features are scaled down.
        weight_decay: Of the head.
        weights: "pretrained", which downloads them once, or None for random ones.

    Returns:
        A compiled model from pixels in 0..255, (batch, height, width, 3), to probabilities, (batch,
        classes).

    Raises:
        InputError: If there are fewer than two classes, a size is out of range, or the weights
            cannot be had.

    Examples:
        >>> ksc.models.image_pretrained(["cat", "dog"], weights=None).input_shape
        (None, 160, 160, 3)
    """
    spec = ImageInput.sized(image_size)
    path = RESNET.path_if(weights)
    inputs = keras.Input(spec.shape, name="pixels")
    pooled = [layers.GlobalAveragePooling2D()(x) for x in resnet18_stages(inputs, 4)[1:]]
    backbone = keras.Model(inputs, layers.Concatenate()(pooled), name=FROZEN)
    fill_resnet18(backbone, path)
    scales = block_scales(classes, *((x.shape[1], 0.2) for x in pooled))
    return with_head(
        backbone,
        classes,
        spec,
        "image_pretrained",
        scales,
        dropout=dropout,
        learning_rate=learning_rate,
        weight_decay=weight_decay,
    )
