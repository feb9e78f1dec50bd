"""Picture models on timm's ImageNet ResNet-18, for photos that show no single hand."""

from pathlib import Path

import keras
import numpy as np
from keras import layers
from safetensors.numpy import load_file

from ..kinds.inputs import ImageInput
from ..layers.forms import Tensor
from .assembly import FROZEN, Classes, assemble, output_layer
from .head import shares, with_head
from .resnets import convolution, residual_block
from .weights import RESNET, wants_pretrained

_MEAN, _DEVIATION = 255 * np.array([0.485, 0.456, 0.406]), 255 * np.array([0.229, 0.224, 0.225])


def image_pretrained(
    classes: Classes = 6,
    *,
    image_size: int = 160,
    dropout: float = 0.1,
    learning_rate: float = 2.0,
    weight_decay: float = 1e-3,
    weights: str | None = "pretrained",
) -> keras.Model:
    """A frozen ResNet-18, with a linear head on its last three stages."""
    spec = ImageInput.square(image_size)
    path = RESNET.path() if wants_pretrained(weights) else None
    inputs = keras.Input(spec.shape, name="pixels")
    pooled = [layers.GlobalAveragePooling2D()(x) for x in stages(inputs, 4)[1:]]
    backbone = keras.Model(inputs, layers.Concatenate()(pooled), name=FROZEN)
    if path:
        fill_resnet(backbone, path)
    importance = shares(classes, *((x.shape[1], 0.2) for x in pooled))
    options = {"dropout": dropout, "learning_rate": learning_rate, "weight_decay": weight_decay}
    return with_head(backbone, classes, spec, "image_pretrained", importance, **options)


def image_finetuned(
    classes: Classes = 6,
    *,
    image_size: int = 96,
    dropout: float = 0.1,
    learning_rate: float = 2e-3,
    weight_decay: float = 0.05,
    weights: str | None = "pretrained",
) -> keras.Model:
    """ResNet-18 without its last stage, in which the second and third stages learn.

    Slower to train than `image_pretrained`, and better on classes that differ in small shapes.
    """
    spec = ImageInput.square(image_size)
    path = RESNET.path() if wants_pretrained(weights) else None
    inputs = keras.Input(spec.shape, name="pixels")
    first, _, last = stages(inputs, 3)
    keras.Model(inputs, first).trainable = False
    logits = output_layer(layers.GlobalAveragePooling2D()(last), classes, dropout)
    optimizer = keras.optimizers.AdamW(learning_rate, weight_decay)
    model = assemble(inputs, logits, classes, spec, optimizer, "image_finetuned")
    if path:
        fill_resnet(model, path)
    return model


def stages(pixels: Tensor, num_stages: int) -> list[Tensor]:
    x = layers.Rescaling((1 / _DEVIATION).tolist(), (-_MEAN / _DEVIATION).tolist())(pixels)
    x = layers.ReLU()(convolution(x, 64, 7, 2, "conv1"))
    x = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D(1)(x))
    outputs = []
    for stage in range(num_stages):
        x = residual_block(x, 64 << stage, 2 if stage else 1, f"layer{stage + 1}_0")
        x = residual_block(x, 64 << stage, 1, f"layer{stage + 1}_1")
        outputs.append(x)
    return outputs


def fill_resnet(model: keras.Model, path: Path) -> None:
    tensors = load_file(path)
    for layer in model.layers:
        if isinstance(layer, layers.Conv2D):
            name = layer.name.replace("_", ".").replace("downsample", "downsample.0")
            layer.set_weights([tensors[f"{name}.weight"].transpose(2, 3, 1, 0)])
            norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
            parts = ("weight", "bias", "running_mean", "running_var")
            model.get_layer(f"{layer.name}_norm").set_weights(
                [tensors[f"{norm}.{part}"] for part in parts]
            )
