"""Residual networks: timm's ImageNet ResNet-18, and a small one that trains from scratch."""

from pathlib import Path

import keras
import numpy as np
from keras import layers
from safetensors.numpy import load_file

from ...layers.backend import Tensor
from .weights import Weights

RESNET = Weights.on_hub(
    "timm/resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
# ImageNet's statistics, which the weights expect.
_MEAN, _DEVIATION = 255 * np.array([0.485, 0.456, 0.406]), 255 * np.array([0.229, 0.224, 0.225])


def resnet18_stages(pixels: Tensor, num_stages: int) -> list[Tensor]:
    """The output of each of ResNet-18's first stages, for pixels in 0..255."""
    x = layers.Rescaling((1 / _DEVIATION).tolist(), (-_MEAN / _DEVIATION).tolist())(pixels)
    x = layers.ReLU()(_convolution(x, 64, 7, 2, "conv1"))
    x = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D(1)(x))
    outputs = []
    for stage in range(num_stages):
        filters = 64 * 2**stage
        x = _residual_block(x, filters, 2 if stage else 1, f"layer{stage + 1}_0")
        x = _residual_block(x, filters, 1, f"layer{stage + 1}_1")
        outputs.append(x)
    return outputs


def fill_resnet18(model: keras.Model, path: Path | None) -> None:
    """Copies timm's tensors, if there is a file, into the layers of `resnet18_stages`."""
    if path is None:
        return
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


def small_resnet(x: Tensor, width: int) -> Tensor:
    """A stem of `width` filters and three blocks, each of which halves the sides."""
    x = layers.ReLU()(_convolution(x, width, 5, 2, "stem"))
    for depth, factor in enumerate((2, 4, 6)):
        x = _residual_block(x, factor * width, 2, f"block{depth}")
    return x


def _convolution(x: Tensor, filters: int, size: int, strides: int, name: str) -> Tensor:
    """A convolution and batch normalisation, padded as in PyTorch so that its weights fit."""
    if strides > 1 and size == 1:
        # The same sum in two steps: oneDNN crashes on the gradient of one with few channels.
        x, strides = layers.MaxPooling2D(1, strides)(x), 1
    elif strides > 1:
        x = layers.ZeroPadding2D(size // 2)(x)
    padding = "same" if strides == 1 else "valid"
    x = layers.Conv2D(filters, size, strides, padding, use_bias=False, name=name)(x)
    # Keras's default momentum needs more steps than a small data set gives.
    return layers.BatchNormalization(momentum=0.9, epsilon=1e-5, name=f"{name}_norm")(x)


def _residual_block(x: Tensor, filters: int, strides: int, name: str) -> Tensor:
    branch = layers.ReLU()(_convolution(x, filters, 3, strides, f"{name}_conv1"))
    branch = _convolution(branch, filters, 3, 1, f"{name}_conv2")
    shortcut = x if strides == 1 else _convolution(x, filters, 1, strides, f"{name}_downsample")
    return layers.ReLU()(layers.Add()([branch, shortcut]))
