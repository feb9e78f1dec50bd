"""The log spectrogram of a batch of clips."""

from typing import Any

import keras
import numpy as np
from keras import ops

from .forms import Shape, Tensor, fourier_transform, fused, is_portable, register


@register
class LogSpectrogram(keras.layers.Layer):
    """Turns samples, (batch, samples), into `log(power + eps)`, (batch, time, frequency).

    The power is that of `scipy.signal.spectrogram` with a Hann window and no detrending. It is
    computed in float32 under every dtype policy, and for each clip alone.

    Args:
        sampling_rate: Of the samples, in hertz.
        window_ms: The length of a frame, in milliseconds.
        step_ms: From one frame's start to the next, in milliseconds.
        eps: The floor of the power density.
        num_mel_bins: Sums the frequencies into this many bands on Slaney's mel scale.
        normalize: Scales each clip to 0..1 by its own extremes. Silence becomes zeros.
        expand_dims: Adds a last axis of size 1, for `Conv2D`.
        max_frequency: The top of the mel bands, in hertz. By default half the rate.

    >>> LogSpectrogram()(np.zeros((2, 30000), "float32")).shape
    TensorShape([2, 99, 301])
    """

    def __init__(
        self,
        sampling_rate: int = 30000,
        window_ms: float = 20,
        step_ms: float = 10,
        eps: float = 1e-10,
        num_mel_bins: int | None = None,
        normalize: bool = False,
        expand_dims: bool = False,
        *,
        max_frequency: float | None = None,
        **kwargs: Any,
    ) -> None:
        # Keras would round the samples to half precision before `call`.
        super().__init__(**{**kwargs, "autocast": False})
        self.sampling_rate, self.window_ms, self.step_ms = sampling_rate, window_ms, step_ms
        self.eps, self.num_mel_bins, self.max_frequency = eps, num_mel_bins, max_frequency
        self.normalize, self.expand_dims = normalize, expand_dims
        self._size = round(window_ms * sampling_rate / 1e3)
        self._step = round(step_ms * sampling_rate / 1e3)
        if self._size < 2 or self._step < 1 or eps <= 0:
            raise ValueError(
                "Expected a window of 2 samples or more, a step of 1 or more and a positive "
                f"`eps`, got {self._size}, {self._step} and {eps}."
            )
        self._window = np.hanning(self._size + 1)[:-1]
        # A one-sided density counts twice every bin that has a mirror image.
        has_mirror = 2 * np.arange(self._size // 2 + 1) % self._size != 0
        self._weights = (1 + has_mirror) / (sampling_rate * np.sum(self._window**2))
        if num_mel_bins is not None:
            frequencies = np.fft.rfftfreq(self._size, 1 / sampling_rate)
            bands = _mel_bands(frequencies, num_mel_bins, max_frequency or sampling_rate / 2)
            self._weights = self._weights[:, None] * bands

    def call(self, samples: Tensor) -> Tensor:
        self.compute_output_shape(samples.shape)
        samples, window, weights = (
            ops.cast(array, "float32") for array in (samples, self._window, self._weights)
        )
        if is_portable():
            parts = self._transform_by_convolution(samples)
        else:
            parts = fourier_transform(_frames(samples, window, self._step), self._size)
        level = _log_level(parts, weights, self.eps)
        if self.normalize:
            level -= ops.min(level, axis=(1, 2), keepdims=True)
            level /= ops.maximum(ops.max(level, axis=(1, 2), keepdims=True), 1e-6)
        level = ops.cast(level, self.compute_dtype)
        return ops.expand_dims(level, -1) if self.expand_dims else level

    def _transform_by_convolution(self, samples: Tensor) -> Tensor:
        """Neither LiteRT nor ONNX Runtime runs an FFT of any size."""
        waves = np.fft.rfft(np.diag(self._window))
        kernel = np.concatenate([waves.real, waves.imag], axis=1)[:, None].astype("float32")
        parts = ops.conv(
            ops.expand_dims(samples, -1), kernel, self._step, data_format="channels_last"
        )
        return ops.stack(ops.split(parts, 2, axis=-1), axis=-1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        if len(input_shape) != 2 or (input_shape[1] or self._size) < self._size:
            raise ValueError(
                f"Expected (batch, samples) with at least one window of {self._size} samples, "
                f"got {tuple(input_shape)}."
            )
        batch, length = input_shape
        num_frames = None if length is None else (length - self._size) // self._step + 1
        shape = (batch, num_frames, self._weights.shape[-1])
        return (*shape, 1) if self.expand_dims else shape

    def get_config(self) -> dict[str, Any]:
        names = (
            "sampling_rate window_ms step_ms eps num_mel_bins normalize expand_dims max_frequency"
        )
        return super().get_config() | {name: getattr(self, name) for name in names.split()}


@fused
def _frames(samples: Tensor, window: Tensor, step: int) -> Tensor:
    length, size = samples.shape[1], window.shape[0]
    span = -(-size // step)
    if length is None or span > 4:
        return ops.extract_sequences(samples, size, step) * window
    # Joining whole steps is twice as fast as gathering single samples.
    count = (length - size) // step + 1
    padded = ops.pad(samples, [(0, 0), (0, step)])[:, : (count + span - 1) * step]
    steps = ops.reshape(padded, (-1, count + span - 1, step))
    return ops.concatenate([steps[:, i : i + count] for i in range(span)], 2)[..., :size] * window


@fused
def _log_level(parts: Tensor, weights: Tensor, eps: float) -> Tensor:
    power = ops.square(parts[:, :, :, 0]) + ops.square(parts[:, :, :, 1])
    density = power * weights if len(weights.shape) == 1 else ops.matmul(power, weights)
    return ops.log(density + eps)


def _mel_bands(frequencies: np.ndarray, num_bands: int, top: float) -> np.ndarray:
    """Triangles of equal area, (frequencies, bands): evenly spaced to 1 kHz, then by ratio."""
    growth = np.log(6.4) / 27
    top_mel = top * 0.015 if top < 1000 else 15 + np.log(top / 1000) / growth
    mels = np.linspace(0, top_mel, num_bands + 2)
    edges = np.where(mels < 15, mels / 0.015, 1000 * np.exp((mels - 15) * growth))
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.stack([np.interp(frequencies, c, [0, 2 / (c[2] - c[0]), 0]) for c in corners], 1)
