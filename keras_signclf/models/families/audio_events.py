"""A sound model on the frozen YAMNet."""

import keras
from keras import layers

from ...kinds.sound.input import AudioInput
from ...kinds.sound.sizing import sizes_for_encoders
from ...layers.sound_features import Rhythm
from ..assembly import Classes
from ..encoders import yamnet
from ..family import Role, register_family
from ..head import HEAD_RECIPE, HEAD_SEARCH, block_scales, with_head
from ..parts import FROZEN


@register_family(
    kind=AudioInput.kind,
    recipe=HEAD_RECIPE,
    search=HEAD_SEARCH,
    sizes=sizes_for_encoders,
    role=Role(preference=1),
)
def audio_events(
    classes: Classes = 6,
    *,
    sampling_rate: int = 16000,
    duration: float = 1.0,
    slowdown: float | None = None,
    dropout: float = 0.1,
    learning_rate: float = 2.0,
    weight_decay: float = 1e-3,
    weights: str | None = "pretrained",
) -> keras.Model:
    """YAMNet, which learned from AudioSet's everyday sounds, with a linear head.

    The head sees five depths of the network, pooled over time but not over pitch, and the sound's
    rhythm. It suits sounds other than speech, and hears 125 to 7,500 Hz times the `slowdown`.

    Args:
        classes: Their number, or their names in the order of the outputs.
        sampling_rate: Of the input, in hertz.
        duration: Of the input, in seconds.
        slowdown: How many times slower, and so lower, the model hears the sound. By default 1,
            and at rates over 48,000 Hz as many as it takes to hear all of their band.
        dropout: The share of the last features that is dropped in training.
        learning_rate: That of SGD with momentum. It is high because the features are scaled down.
        weight_decay: Of the head.
        weights: "pretrained", which downloads them once, or None for random ones.

    Returns:
        A compiled model from samples in -1..1, (batch, sampling_rate * duration), to probabilities,
        (batch, classes).

    Raises:
        InputError: If there are fewer than two classes, a size is out of range, or the weights
            cannot be had.

    Examples:
        >>> ksc.models.audio_events(["bark", "siren"], weights=None).output_shape
        (None, 2)
    """
    spec = AudioInput.lasting(sampling_rate, duration, remove_offset=True, slowdown=slowdown)
    samples = keras.Input(spec.shape, name="samples")
    events, power_level = yamnet.features(samples, spec.heard_rate, yamnet.YAMNET.path_if(weights))
    rhythm = Rhythm(name="rhythm")(power_level)
    backbone = keras.Model(samples, layers.Concatenate()([events, rhythm]), name=FROZEN)
    scales = block_scales(classes, (events.shape[1], 0.3), (rhythm.shape[1], 0.1))
    return with_head(
        backbone,
        classes,
        spec,
        "audio_events",
        scales,
        dropout=dropout,
        learning_rate=learning_rate,
        weight_decay=weight_decay,
        familiarity_blocks=[*yamnet.FAMILIARITY_BLOCKS, (rhythm.shape[1], 0.1)],
    )
