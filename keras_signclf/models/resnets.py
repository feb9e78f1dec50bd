"""Small residual networks that train from scratch, with no download."""

import keras
from keras import layers

from ..kinds.inputs import AudioInput, ImageInput
from ..layers import LogSpectrogram, Normalize255
from ..layers.forms import Tensor
from ..layers.sound_features import DynamicRange, PeakNormalize
from .assembly import FROZEN, Classes, assemble, output_layer

_MAX_FRAMES = 128


def audio_resnet(
    classes: Classes = 6,
    *,
    sampling_rate: int = 16000,
    duration: float = 1.0,
    num_mel_bins: int = 48,
    width: int = 16,
    dropout: float = 0.1,
    learning_rate: float = 5e-3,
    weight_decay: float = 0.05,
) -> keras.Model:
    """A residual network on mel bands. `width` is the number of filters at its start."""
    spec = AudioInput.lasting(sampling_rate, duration, remove_offset=True)
    # Longer clips get coarser frames, so that training takes the same time.
    step_ms = max(10, 1000 * duration / _MAX_FRAMES)
    inputs = keras.Input(spec.shape, name="samples")
    x = LogSpectrogram(
        sampling_rate, max(32, 1.5 * step_ms), step_ms, 1e-16, num_mel_bins, expand_dims=True
    )(PeakNormalize()(inputs))
    x = DynamicRange(70, name=FROZEN)(x)
    x = _trunk(layers.BatchNormalization(momentum=0.9)(x), width)
    # Pooling over time alone: when a sound comes does not matter, but its pitch does.
    over_time = (x.shape[1], 1)
    pools = [layers.AveragePooling2D(over_time)(x), layers.MaxPooling2D(over_time)(x)]
    logits = output_layer(layers.Flatten()(layers.Concatenate()(pools)), classes, dropout)
    optimizer = keras.optimizers.AdamW(learning_rate, weight_decay)
    return assemble(inputs, logits, classes, spec, optimizer, "audio_resnet")


def image_resnet(
    classes: Classes = 6,
    *,
    image_size: int = 64,
    width: int = 16,
    dropout: float = 0.1,
    learning_rate: float = 5e-3,
    weight_decay: float = 0.05,
) -> keras.Model:
    """A residual network on pixels. `width` is the number of filters at its start."""
    spec = ImageInput.square(image_size)
    inputs = keras.Input(spec.shape, name="pixels")
    x = layers.GlobalAveragePooling2D()(_trunk(Normalize255()(inputs), width))
    logits = output_layer(x, classes, dropout)
    optimizer = keras.optimizers.AdamW(learning_rate, weight_decay)
    return assemble(inputs, logits, classes, spec, optimizer, "image_resnet")


def convolution(x: Tensor, filters: int, size: int, strides: int, name: str) -> Tensor:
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


def residual_block(x: Tensor, filters: int, strides: int, name: str) -> Tensor:
    branch = layers.ReLU()(convolution(x, filters, 3, strides, f"{name}_conv1"))
    branch = convolution(branch, filters, 3, 1, f"{name}_conv2")
    shortcut = x if strides == 1 else convolution(x, filters, 1, strides, f"{name}_downsample")
    return layers.ReLU()(layers.Add()([branch, shortcut]))


def _trunk(x: Tensor, width: int) -> Tensor:
    x = layers.ReLU()(convolution(x, width, 5, 2, "stem"))
    for depth, factor in enumerate((2, 4, 6)):
        x = residual_block(x, factor * width, 2, f"block{depth}")
    return x
