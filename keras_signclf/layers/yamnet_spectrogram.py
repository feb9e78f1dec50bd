"""The input that YAMNet was trained on."""

from typing import Any

import numpy as np
from keras import ops

from .backend import Float32Layer, Shape, Tensor, register
from .fourier import power_of, short_time_fourier_transform

NUM_BANDS = 64
_TRAINED_RATE = 16000
_WINDOW_SECONDS, _STEP_SECONDS, _FFT_SECONDS = 0.025, 0.01, 0.032
_LOWEST_HERTZ, _HIGHEST_HERTZ = 125, 7500
_FLOOR = 1e-3


@register
class YamnetSpectrogram(Float32Layer):
    """From (batch, samples) to the log of the magnitude in 64 mel bands, (batch, time, 64).

    `LogSpectrogram` cannot give this: it sums power, on another mel scale. A sound gives the same
    bands at every `sampling_rate`, as far as that rate holds them.
    """

    def __init__(self, sampling_rate: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.sampling_rate = sampling_rate
        self._window = np.hanning(round(_WINDOW_SECONDS * sampling_rate) + 1)[:-1]
        self._step = round(_STEP_SECONDS * sampling_rate)
        self._fft_size = round(_FFT_SECONDS * sampling_rate)
        frequencies = np.fft.rfftfreq(self._fft_size, 1 / sampling_rate)
        self._bands = _htk_mel_bands(frequencies) * (_TRAINED_RATE / sampling_rate)

    def call(self, samples: Tensor) -> Tensor:
        parts = short_time_fourier_transform(samples, self._window, self._step, self._fft_size)
        magnitudes = ops.sqrt(power_of(parts))
        bands = ops.convert_to_tensor(self._bands, "float32")
        return ops.log(ops.matmul(magnitudes, bands) + _FLOOR)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        batch, length = input_shape
        return (batch, length and (length - len(self._window)) // self._step + 1, NUM_BANDS)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "sampling_rate": self.sampling_rate}


def _htk_mel_bands(frequencies: np.ndarray) -> np.ndarray:
    """Triangles of height 1, (frequencies, bands), evenly spaced on HTK's mel scale."""
    mels = np.log1p(frequencies / 700)
    edges = np.linspace(
        np.log1p(_LOWEST_HERTZ / 700), np.log1p(_HIGHEST_HERTZ / 700), NUM_BANDS + 2
    )
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.stack([np.interp(mels, each, [0, 1, 0]) for each in corners], axis=1)
