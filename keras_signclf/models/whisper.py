"""A sound model on the frozen encoder of OpenAI's Whisper-tiny."""

from collections.abc import Callable

import keras
import numpy as np
from keras import layers
from safetensors import safe_open

from ..layers import LogSpectrogram
from ..layers.forms import Tensor
from ..layers.sound_features import (
    AddPositions,
    CenterInTime,
    DynamicRange,
    LoudnessPooling,
    PeakNormalize,
    Rhythm,
)
from ..media.inputs import AudioInput
from .assembly import FROZEN, Classes
from .head import shares, with_head
from .weights import WHISPER, wants_pretrained

_WIDTH, _NUM_HEADS, _NUM_BLOCKS, _NUM_MEL_BINS = 384, 6, 4, 80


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
    path = WHISPER.path() if wants_pretrained(weights) else None
    inputs = keras.Input(spec.shape, name="samples")
    level = CenterInTime()(log_mel(PeakNormalize()(inputs), sampling_rate))
    pooled = [LoudnessPooling()(frames, level) for frames in encoder(level)]
    rhythm = Rhythm(name="rhythm")(level)
    backbone = keras.Model(inputs, layers.Concatenate()([*pooled, rhythm]), name=FROZEN)
    if path:
        with safe_open(path, "numpy") as file:
            fill_encoder(backbone, lambda name: file.get_tensor(f"model.encoder.{name}"))
    importance = shares((2 * _WIDTH * len(pooled), 2), (rhythm.shape[1], 1))
    options = {"dropout": dropout, "learning_rate": learning_rate, "weight_decay": weight_decay}
    return with_head(backbone, classes, spec, "audio_pretrained", importance, **options)


def log_mel(samples: Tensor, sampling_rate: int) -> Tensor:
    """Whisper's bands and floor. A 25 ms window has the same bins at every rate."""
    spectrogram = LogSpectrogram(
        sampling_rate, 25, 10, 1e-16, _NUM_MEL_BINS, max_frequency=8000, dtype="float32"
    )
    return DynamicRange(80)(spectrogram(samples))


def encoder(level: Tensor) -> list[Tensor]:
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
        y = layers.MultiHeadAttention(_NUM_HEADS, _WIDTH // _NUM_HEADS, name=f"self_attn{block}")(
            y, y
        )
        x = layers.Add()([x, y])
        y = layers.LayerNormalization(epsilon=1e-5, name=f"final_layer_norm{block}")(x)
        y = layers.Dense(4 * _WIDTH, "gelu", name=f"fc1{block}")(y)
        x = layers.Add()([x, layers.Dense(_WIDTH, name=f"fc2{block}")(y)])
        depths.append(x)
    return depths


def fill_encoder(model: keras.Model, read: Callable[[str], np.ndarray]) -> None:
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
    table.assign(read("embed_positions.weight")[: table.shape[0]])
    for block in range(_NUM_BLOCKS):
        for name in ("self_attn_layer_norm", "final_layer_norm", "fc1", "fc2"):
            fill(f"{name}{block}", f"layers.{block}.{name}")
        projections = (f"layers.{block}.self_attn.{part}_proj" for part in ("q", "k", "v", "out"))
        fill(f"self_attn{block}", *projections)
