"""The front end and encoder of OpenAI's Whisper-tiny, in stock Keras layers."""

from collections.abc import Callable
from pathlib import Path

import keras
import numpy as np
from keras import layers, ops
from safetensors import safe_open

from ...layers import LogSpectrogram
from ...layers.backend import Tensor
from ...layers.sound_features import (
    AddPositions,
    CenterInTime,
    DynamicRange,
    LoudnessPooling,
    PeakNormalize,
)
from .weights import Weights

WHISPER = Weights.on_hub(
    "openai/whisper-tiny",
    "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
)
DYNAMIC_RANGE = 80
_MIN_SECONDS = 1.1  # Whisper does better on a short word with a pause around it.
_WIDTH, _NUM_HEADS, _NUM_BLOCKS, _NUM_MEL_BINS = 384, 6, 4, 80
# Later depths follow the word more than the voice, and so tell unknown words better.
FAMILIARITY_BLOCKS = [(2 * _WIDTH, share) for share in (0, 0.1, 0.3, 0.3, 0.3)]
_HEAD_WIDTH = _WIDTH // _NUM_HEADS


def front_end(samples: Tensor, sampling_rate: int) -> Tensor:
    """A log-mel spectrogram that depends on neither the sound's loudness nor its place."""
    pause = max(0, round(_MIN_SECONDS * sampling_rate) - samples.shape[1])
    padded = ops.pad(PeakNormalize()(samples), [(0, 0), (0, pause)])
    return CenterInTime()(log_mel(padded, sampling_rate))


def pooled_depths(level: Tensor, path: Path | None) -> Tensor:
    """The mean and deviation over time of each of the encoder's five depths."""
    first, *later = encoder(level, path)
    # A few frames of a block's output are far larger than the rest, and would drown them.
    later = [layers.LayerNormalization(center=False, scale=False)(frames) for frames in later]
    return layers.Concatenate()([LoudnessPooling()(frames, level) for frames in (first, *later)])


def log_mel(samples: Tensor, sampling_rate: int) -> Tensor:
    """Whisper's bands and floor. A 25 ms window has the same bins at every rate."""
    spectrogram = LogSpectrogram(
        sampling_rate,
        25,
        10,
        1e-16,
        _NUM_MEL_BINS,
        max_frequency=8000,
        allow_empty_bands=True,
        dtype="float32",
    )
    return DynamicRange(DYNAMIC_RANGE)(spectrogram(samples))


def encoder(level: Tensor, path: Path | None) -> list[Tensor]:
    """The output of the convolutions and of each block, (batch, time / 2, 384)."""
    # Whisper takes (log10(power) + 4) / 4, of a power that is 1.2 million times the density.
    x = layers.Rescaling(1 / np.log(1e4).item(), np.log10(1.2e6).item() / 4 + 1)(level)
    for strides in (1, 2):
        x = layers.ZeroPadding1D(1)(x)
        x = layers.Conv1D(_WIDTH, 3, strides, activation="gelu", name=f"conv{strides}")(x)
    depths = [x]
    x = AddPositions(name="positions")(x)
    for block in range(_NUM_BLOCKS):
        y = layers.LayerNormalization(epsilon=1e-5, name=f"self_attn_layer_norm{block}")(x)
        attend = layers.MultiHeadAttention(_NUM_HEADS, _HEAD_WIDTH, name=f"self_attn{block}")
        x = layers.Add()([x, attend(y, y)])
        y = layers.LayerNormalization(epsilon=1e-5, name=f"final_layer_norm{block}")(x)
        y = layers.Dense(4 * _WIDTH, "gelu", name=f"fc1{block}")(y)
        x = layers.Add()([x, layers.Dense(_WIDTH, name=f"fc2{block}")(y)])
        depths.append(x)
    if path:
        with safe_open(path, "numpy") as file:
            _fill(keras.Model(level, x), lambda name: file.get_tensor(f"model.encoder.{name}"))
    return depths


def _fill(model: keras.Model, read: Callable[[str], np.ndarray]) -> None:
    """Copies in PyTorch's tensors, whose axes run the other way."""

    def fill(name: str, *parts: str) -> None:
        layer, arrays = model.get_layer(name), []
        for part in parts:
            bias = np.zeros(_WIDTH) if part.endswith("k_proj") else read(f"{part}.bias")
            arrays += [read(f"{part}.weight").T, bias]
        layer.set_weights([a.reshape(w.shape) for a, w in zip(arrays, layer.weights, strict=True)])

    fill("conv1", "conv1")
    fill("conv2", "conv2")
    table = model.get_layer("positions").table
    positions = read("embed_positions.weight")
    # A step that is rounded down to whole samples gives 30 s a few more frames than Whisper has.
    table.assign(positions[np.minimum(np.arange(table.shape[0]), len(positions) - 1)])
    for block in range(_NUM_BLOCKS):
        for name in ("self_attn_layer_norm", "final_layer_norm", "fc1", "fc2"):
            fill(f"{name}{block}", f"layers.{block}.{name}")
        projections = (f"layers.{block}.self_attn.{part}_proj" for part in ("q", "k", "v", "out"))
        fill(f"self_attn{block}", *projections)
