"""Google's YAMNet, a MobileNet that was trained on AudioSet, in stock Keras layers."""

from pathlib import Path

from keras import layers, ops

from ...layers.backend import Tensor
from ...layers.sound_features import CenterInTime, LoudnessPooling, PeakNormalize
from ...layers.yamnet_spectrogram import YamnetSpectrogram
from .litert_weights import Loader
from .weights import Weights

YAMNET = Weights.from_mediapipe(
    "yamnet_audio_classifier_with_metadata.tflite",
    "10c95ea3eb9a7bb4cb8bddf6feb023250381008177ac162ce169694d05c317de",
    generation=1661875980774466,
    newer_folder="tasks/testdata/audio",
    newer_generation=1782183748090824,
)
# The filters and the stride of each separable convolution.
_BLOCKS = (
    (64, 1),
    (128, 2),
    (128, 1),
    (256, 2),
    (256, 1),
    (512, 2),
    *[(512, 1)] * 5,
    (1024, 2),
    (1024, 1),
)
_DEPTHS_POOLED = (4, 6, 9, 12, 14)  # Counted from 1, without the depthwise convolutions.
# Later depths follow the source of a sound more than its texture, and so tell unknown ones better.
FAMILIARITY_BLOCKS = [(4096, 0), (4096, 0), (4096, 0.25), (4096, 0.25), (2048, 0.5)]
_WINDOW_SECONDS = 0.975  # What it was trained on.


def front_end(samples: Tensor, sampling_rate: int) -> Tensor:
    """YAMNet's spectrogram of a clip, whatever the sound's loudness and its place."""
    pause = max(0, round(_WINDOW_SECONDS * sampling_rate) - samples.shape[1])
    padded = ops.pad(PeakNormalize()(samples), [(0, 0), (0, pause)])
    return CenterInTime()(YamnetSpectrogram(sampling_rate)(padded))


def convolutions(level: Tensor, path: Path | None) -> list[Tensor]:
    """The output of each of the 14 convolutions, (batch, time, pitch, filters), at any length."""
    apply = Loader(path)
    x = layers.Reshape((*level.shape[1:], 1))(level)
    outputs = [apply(layers.Conv2D(32, 3, 2, "same", activation="relu6"), x)]
    for filters, strides in _BLOCKS:
        x = apply(layers.DepthwiseConv2D(3, strides, "same", activation="relu6"), outputs[-1])
        outputs.append(apply(layers.Conv2D(filters, 1, activation="relu6"), x))
    return outputs


def features(samples: Tensor, sampling_rate: int, path: Path | None) -> tuple[Tensor, Tensor]:
    """Five depths, pooled over time by loudness, and the log of the power in each band and frame.

    All depths but the last keep their pitch.
    """
    level = front_end(samples, sampling_rate)
    # YAMNet's level is that of magnitudes, and the layers that weigh by loudness take powers.
    power_level = layers.Rescaling(2.0, dtype="float32")(level)
    outputs, pooled = convolutions(level, path), []
    for depth in _DEPTHS_POOLED:
        maps = outputs[depth - 1]
        stride = level.shape[2] // maps.shape[2]
        if depth == len(outputs):
            maps = layers.AveragePooling2D((1, maps.shape[2]))(maps)
        frames = layers.Reshape((maps.shape[1], -1))(maps)
        coarse_level = layers.MaxPooling1D(stride, stride // 2, "same")(power_level)
        pooled.append(LoudnessPooling()(frames, coarse_level))
    # Most filters are seldom active. The root evens out their spread.
    return ops.sqrt(layers.Concatenate()(pooled) + 1e-3), power_level
