"""The log spectrogram of a batch of clips."""

import math
from typing import Any

import keras
import numpy as np
from keras import ops

from .backend import Shape, Tensor, fused, register
from .fourier import power_of, short_time_fourier_transform

_ROUNDING = 1e-4  # The logarithms of equal values can differ by this much.
# Slaney's scale is linear up to 1 kHz, which is 15 mel, and then grows by 6.4 in 27 mel.
_KNEE_HERTZ, _KNEE_MEL, _GROWTH = 1000, 15, math.log(6.4) / 27


@register
class LogSpectrogram(keras.layers.Layer):
    """Turns samples, (batch, samples), into `log(power + eps)`, (batch, time, frequency).

    The power is that of `scipy.signal.spectrogram` with a Hann window and no detrending. It is
    computed in float32 under every dtype policy, and for each clip alone.

    A model that holds it exports to LiteRT and ONNX with `keras_signclf.export`, and on the
    TensorFlow back end also with Keras's `model.export`. A SavedModel that you convert yourself
    does not, as it holds an FFT that those runtimes lack.

    Args:
        sampling_rate: Of the samples, in hertz.
        window_ms: The length of a frame, in milliseconds.
        step_ms: From one frame's start to the next, in milliseconds.
        eps: The floor of the power density.
        num_mel_bins: Sums the frequencies into this many bands on Slaney's mel scale.
        normalize: Scales each clip to 0..1 by its own extremes. Silence becomes zeros.
        expand_dims: Adds a last axis of size 1, for `Conv2D`.
        max_frequency: The highest frequency to keep, or the top of the mel bands, in hertz. By
            default half the rate.
        allow_empty_bands: Accepts mel bands that hold no frequency, and so are always at the
            floor. A pretrained network may need them.
        **kwargs: Those of every Keras layer, such as `name` and `dtype`.

    Raises:
        ValueError: If the window is under 2 samples or the step under 1, if `eps` or
            `max_frequency` is not positive, or if a mel band holds no frequency.

    Examples:
        >>> tuple(ksc.layers.LogSpectrogram()(np.zeros((2, 30000), "float32")).shape)
        (2, 99, 301)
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
        allow_empty_bands: bool = False,
        **kwargs: Any,
    ) -> None:
        # Keras would round the samples to half precision before `call`.
        super().__init__(**{**kwargs, "autocast": False})
        self.sampling_rate = sampling_rate
        self.window_ms = window_ms
        self.step_ms = step_ms
        self.eps = eps
        self.num_mel_bins = num_mel_bins
        self.normalize = normalize
        self.expand_dims = expand_dims
        self.max_frequency = max_frequency
        self.allow_empty_bands = allow_empty_bands
        self._size = round(window_ms * sampling_rate / 1e3)
        self._step = round(step_ms * sampling_rate / 1e3)
        if self._size < 2 or self._step < 1 or eps <= 0:
            raise ValueError(
                "Expected a window of 2 samples or more, a step of 1 or more and a positive "
                f"`eps`, got {self._size}, {self._step} and {eps}."
            )
        if max_frequency is not None and max_frequency <= 0:
            raise ValueError(f"Expected a positive `max_frequency`, got {max_frequency}.")
        self._window = np.hanning(self._size + 1)[:-1]
        self._scales = self._density_scales()

    def _density_scales(self) -> np.ndarray:
        """What turns power into the output: a factor for each kept bin, or a matrix into bands."""
        bins = np.arange(self._size // 2 + 1)
        frequencies = bins * self.sampling_rate / self._size
        # A one-sided density counts twice every bin that has a mirror image.
        has_mirror = 2 * bins % self._size != 0
        scales = (1 + has_mirror) / (self.sampling_rate * np.sum(self._window**2))
        top = self.max_frequency or self.sampling_rate / 2
        if self.num_mel_bins is None:
            return scales[frequencies <= top]
        bands = _mel_bands(frequencies, self.num_mel_bins, top)
        num_empty = np.sum(~bands.any(axis=0))
        if num_empty and not self.allow_empty_bands:
            raise ValueError(
                f"{num_empty} of the {self.num_mel_bins} mel bands hold none of the frequencies, "
                f"which run to {frequencies[-1]:g} Hz in steps of {frequencies[1]:g}. Lower "
                "`num_mel_bins` or `max_frequency`, or raise `window_ms`."
            )
        return scales[:, None] * bands

    def call(self, samples: Tensor) -> Tensor:
        self.compute_output_shape(samples.shape)
        parts = short_time_fourier_transform(samples, self._window, self._step, self._size)
        scales = ops.convert_to_tensor(self._scales, "float32")
        level = _log_level(parts, scales, self.eps)
        if self.normalize:
            level = level - ops.min(level, axis=(1, 2), keepdims=True)
            span = ops.max(level, axis=(1, 2), keepdims=True)
            level = level * ops.cast(span > _ROUNDING, "float32") / ops.maximum(span, _ROUNDING)
        level = ops.cast(level, self.compute_dtype)
        return ops.expand_dims(level, -1) if self.expand_dims else level

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        if len(input_shape) != 2 or (input_shape[1] or self._size) < self._size:
            raise ValueError(
                f"Expected (batch, samples) with at least one window of {self._size} samples, "
                f"got {tuple(input_shape)}."
            )
        batch, length = input_shape
        num_frames = None if length is None else (length - self._size) // self._step + 1
        shape = (batch, num_frames, self._scales.shape[-1])
        return (*shape, 1) if self.expand_dims else shape

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "sampling_rate": self.sampling_rate,
            "window_ms": self.window_ms,
            "step_ms": self.step_ms,
            "eps": self.eps,
            "num_mel_bins": self.num_mel_bins,
            "normalize": self.normalize,
            "expand_dims": self.expand_dims,
            "max_frequency": self.max_frequency,
            "allow_empty_bands": self.allow_empty_bands,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "LogSpectrogram":
        if "allow_empty_bands" not in config:
            # In formats 1 and 2, bands could be empty and `max_frequency` applied only to them.
            top = config.get("max_frequency") if config.get("num_mel_bins") else None
            config = {**config, "allow_empty_bands": True, "max_frequency": top or None}
        return cls(**config)


@fused
def _log_level(parts: Tensor, scales: Tensor, eps: float) -> Tensor:
    power = power_of(parts)
    if len(scales.shape) == 1:
        return ops.log(power[:, :, : scales.shape[0]] * scales + eps)
    return ops.log(ops.matmul(power, scales) + eps)


def _mel_bands(frequencies: np.ndarray, num_bands: int, top: float) -> np.ndarray:
    """Triangles of equal area, (frequencies, bands): evenly spaced to 1 kHz, then by ratio."""
    above_knee = _KNEE_MEL + math.log(top / _KNEE_HERTZ) / _GROWTH
    top_mel = top / _KNEE_HERTZ * _KNEE_MEL if top < _KNEE_HERTZ else above_knee
    mels = np.linspace(0, top_mel, num_bands + 2)
    linear, by_ratio = mels / _KNEE_MEL, np.exp((mels - _KNEE_MEL) * _GROWTH)
    edges = _KNEE_HERTZ * np.where(mels < _KNEE_MEL, linear, by_ratio)
    triangles = [
        np.interp(frequencies, [low, middle, high], [0, 2 / (high - low), 0])
        for low, middle, high in np.lib.stride_tricks.sliding_window_view(edges, 3)
    ]
    return np.stack(triangles, axis=1)
