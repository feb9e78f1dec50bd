"""A small sound model that trains from scratch."""

from functools import partial

import keras
from keras import layers

from ...kinds.sound.augmentation import vary_spectrograms
from ...kinds.sound.input import AudioInput
from ...kinds.sound.sizing import sizes_from_sounds
from ...layers import LogSpectrogram
from ...layers.sound_features import DynamicRange, PeakNormalize
from ..assembly import Classes, assemble, output_layer
from ..encoders.resnet import small_resnet
from ..family import Range, Recipe, Role, register_family
from ..head import WEIGHT_DECAYS
from ..parts import FROZEN

_MAX_FRAMES = 128
_DYNAMIC_RANGE_DB = 70


@register_family(
    kind=AudioInput.kind,
    recipe=Recipe(augment=vary_spectrograms, mixup=0.2),
    search={
        "learning_rate": Range(5e-4, 2e-2),
        "width": [8, 16, 24],
        "weight_decay": WEIGHT_DECAYS,
    },
    sizes=partial(sizes_from_sounds, max_sampling_rate=48000),
    role=Role(preference=2, rival_below=0.6),
)
def audio_resnet(
    classes: Classes = 6,
    *,
    sampling_rate: int = 16000,
    duration: float = 1.0,
    slowdown: float | None = None,
    num_mel_bins: int = 48,
    width: int = 16,
    dropout: float = 0.1,
    learning_rate: float = 5e-3,
    weight_decay: float = 0.05,
) -> keras.Model:
    """A residual network on mel bands, which needs no download.

    Args:
        classes: Their number, or their names in the order of the outputs.
        sampling_rate: Of the input, in hertz.
        duration: Of the input, in seconds.
        slowdown: How many times slower, and so lower, the model hears the sound. By default 1,
            and at rates over 48,000 Hz as many as it takes to hear all of their band.
        num_mel_bins: The number of bands in the spectrogram.
        width: The number of filters in the first convolution.
        dropout: The share of the last features that is dropped in training.
        learning_rate: AdamW's.
        weight_decay: AdamW's.

    Returns:
        A compiled model from samples in -1..1, (batch, sampling_rate * duration), to probabilities,
        (batch, classes).

    Raises:
        InputError: If there are fewer than two classes, or a size is out of range.

    Examples:
        >>> ksc.models.audio_resnet(["bark", "meow"], duration=0.5).input_shape
        (None, 8000)
    """
    spec = AudioInput.lasting(sampling_rate, duration, remove_offset=True, slowdown=slowdown)
    # Longer clips get coarser frames, so that training takes the same time.
    step_ms = max(10, 1000 * duration * spec.slowdown / _MAX_FRAMES)
    inputs = keras.Input(spec.shape, name="samples")
    x = LogSpectrogram(
        spec.heard_rate,
        max(32, 1.5 * step_ms),
        step_ms,
        1e-16,
        num_mel_bins,
        expand_dims=True,
        allow_empty_bands=True,
    )(PeakNormalize()(inputs))
    x = DynamicRange(_DYNAMIC_RANGE_DB, name=FROZEN)(x)
    x = small_resnet(layers.BatchNormalization(momentum=0.9)(x), width)
    # Pooling over time alone: when a sound comes does not matter, but its pitch does.
    over_time = (x.shape[1], 1)
    pools = [layers.AveragePooling2D(over_time)(x), layers.MaxPooling2D(over_time)(x)]
    logits = output_layer(layers.Flatten()(layers.Concatenate()(pools)), classes, dropout)
    optimizer = keras.optimizers.AdamW(learning_rate, weight_decay)
    return assemble(inputs, logits, classes, spec, optimizer, "audio_resnet")
