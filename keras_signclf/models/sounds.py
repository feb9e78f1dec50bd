"""Sound models on frozen networks."""

import keras
from keras import layers, ops

from ..kinds.inputs import AudioInput
from ..layers.forms import Tensor
from ..layers.sound_features import AsPicture, CenterInTime, LoudnessPooling, PeakNormalize, Rhythm
from . import whisper
from .assembly import FROZEN, Classes
from .head import shares, with_head
from .imagenet import fill_resnet, stages
from .weights import RESNET, WHISPER, wants_pretrained

_NUM_BANDS, _MIN_SECONDS = 5, 1.1


def audio_pretrained(
    classes: Classes = 6,
    *,
    sampling_rate: int = 16000,
    duration: float = 1.0,
    dropout: float = 0.1,
    learning_rate: float = 2.0,
    weight_decay: float = 1e-3,
    weights: str | None = "pretrained",
) -> keras.Model:
    """Whisper-tiny's encoder, run at the clip's own length, with a linear head.

    The head sees all five depths of the encoder, pooled over time, and the sound's rhythm.
    The model hears up to 8 kHz at any `sampling_rate`. `weights=None` downloads nothing.
    """
    spec = AudioInput.lasting(sampling_rate, duration, remove_offset=True)
    samples, level = _front_end(spec)
    parts = [_whisper_features(level, weights), Rhythm(name="rhythm")(level)]
    backbone = keras.Model(samples, layers.Concatenate()(parts), name=FROZEN)
    importance = shares(classes, (parts[0].shape[1], 0.3), (parts[1].shape[1], 0.15))
    options = {"dropout": dropout, "learning_rate": learning_rate, "weight_decay": weight_decay}
    return with_head(backbone, classes, spec, "audio_pretrained", importance, **options)


def audio_combined(
    classes: Classes = 6,
    *,
    sampling_rate: int = 16000,
    duration: float = 1.0,
    dropout: float = 0.1,
    learning_rate: float = 2.0,
    weight_decay: float = 1e-3,
    weights: str | None = "pretrained",
) -> keras.Model:
    """`audio_pretrained`, whose head also sees what ResNet-18 finds in the spectrogram.

    It takes three times as long, and makes fewer mistakes on sounds other than speech.
    """
    spec = AudioInput.lasting(sampling_rate, duration, remove_offset=True)
    samples, level = _front_end(spec)
    parts = [
        _resnet_features(level, weights),
        _whisper_features(level, weights),
        Rhythm(name="rhythm")(level),
    ]
    backbone = keras.Model(samples, layers.Concatenate()(parts), name=FROZEN)
    sizes = (part.shape[1] for part in parts)
    importance = shares(classes, *zip(sizes, (0.15, 0.2, 0.1), strict=True))
    options = {"dropout": dropout, "learning_rate": learning_rate, "weight_decay": weight_decay}
    return with_head(backbone, classes, spec, "audio_combined", importance, **options)


def _front_end(spec: AudioInput) -> tuple[Tensor, Tensor]:
    """The samples, and a level that depends on neither their loudness nor their place."""
    samples = keras.Input(spec.shape, name="samples")
    # Whisper does better on a short word with a pause around it.
    pause = max(0, round(_MIN_SECONDS * spec.sampling_rate) - spec.num_samples)
    padded = ops.pad(PeakNormalize()(samples), [(0, 0), (0, pause)])
    return samples, CenterInTime()(whisper.log_mel(padded, spec.sampling_rate))


def _whisper_features(level: Tensor, weights: str | None) -> Tensor:
    path = WHISPER.path() if wants_pretrained(weights) else None
    first, *later = whisper.encoder(level, path)
    # A few frames of a block's output are far larger than the rest, and would drown them.
    later = [layers.LayerNormalization(center=False, scale=False)(frames) for frames in later]
    return layers.Concatenate()([LoudnessPooling()(frames, level) for frames in (first, *later)])


def _resnet_features(level: Tensor, weights: str | None) -> Tensor:
    """The second and third stages, pooled over time but not over pitch."""
    path = RESNET.path() if wants_pretrained(weights) else None
    picture = AsPicture(whisper.DYNAMIC_RANGE)(level)
    pixels = keras.Input(picture.shape[1:])
    resnet = keras.Model(pixels, stages(pixels, 3)[1:], name="resnet")
    if path:
        fill_resnet(resnet, path)
    pooled = []
    for maps, stride in zip(resnet(picture), (4, 8), strict=True):
        _, height, length, _ = maps.shape
        bands = layers.AveragePooling2D((height // _NUM_BANDS, 1))(maps)
        frames = layers.Reshape((length, -1))(layers.Permute((2, 1, 3))(bands))
        coarse_level = layers.MaxPooling1D(stride, stride // 2, "same")(level)
        pooled.append(LoudnessPooling()(frames, coarse_level))
    # Most filters are seldom active. The root evens out their spread.
    return ops.sqrt(layers.Concatenate()(pooled) + 1e-3)
