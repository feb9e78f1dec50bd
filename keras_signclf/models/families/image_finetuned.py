"""A picture model in which part of ResNet-18 learns."""

import keras
from keras import layers

from ...kinds.picture.augmentation import vary_pictures
from ...kinds.picture.input import ImageInput, ImageSize
from ..assembly import Classes, assemble, output_layer
from ..encoders.resnet import RESNET, fill_resnet18, resnet18_stages
from ..family import Range, Recipe, Role, register_family
from ..head import WEIGHT_DECAYS


@register_family(
    kind=ImageInput.kind,
    recipe=Recipe(num_steps=250, epoch_range=(2, 40), augment=vary_pictures),
    search={"learning_rate": Range(2e-4, 1e-2), "weight_decay": WEIGHT_DECAYS},
    role=Role(rival_below=0.9),
)
def image_finetuned(
    classes: Classes = 6,
    *,
    image_size: ImageSize = 96,
    dropout: float = 0.1,
    learning_rate: float = 2e-3,
    weight_decay: float = 0.05,
    weights: str | None = "pretrained",
) -> keras.Model:
    """ResNet-18 without its last stage, in which the second and third stages learn.

    Slower to train than `image_pretrained`, and better on classes that differ in small shapes.

    Args:
        classes: Their number, or their names in the order of the outputs.
        image_size: The side of the input in pixels, or its (height, width).
        dropout: The share of the last features that is dropped in training.
        learning_rate: AdamW's.
        weight_decay: AdamW's.
        weights: "pretrained", which downloads them once, or None for random ones.

    Returns:
        A compiled model from pixels in 0..255, (batch, height, width, 3), to probabilities, (batch,
        classes).

    Raises:
        InputError: If there are fewer than two classes, a size is out of range, or the weights
            cannot be had.

    Examples:
        >>> ksc.models.image_finetuned(4, weights=None).output_shape
        (None, 4)
    """
    spec = ImageInput.sized(image_size)
    path = RESNET.path_if(weights)
    inputs = keras.Input(spec.shape, name="pixels")
    first, _, last = resnet18_stages(inputs, 3)
    keras.Model(inputs, first).trainable = False
    logits = output_layer(layers.GlobalAveragePooling2D()(last), classes, dropout)
    optimizer = keras.optimizers.AdamW(learning_rate, weight_decay)
    model = assemble(inputs, logits, classes, spec, optimizer, "image_finetuned")
    fill_resnet18(model, path)
    return model
