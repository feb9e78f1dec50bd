"""The short-time Fourier transform, in a fast and a portable form."""

import math
from typing import Any

import numpy as np
from keras import ops

from .backend import Tensor, fused, is_fast, is_portable, traced_once


def short_time_fourier_transform(
    samples: Tensor, window: np.ndarray, step: int, size: int
) -> Tensor:
    """From (batch, samples) to each frame's real and imaginary parts, for `power_of`.

    Each frame is multiplied by `window`, and padded with zeros to `size`. The parts are float32,
    and lie in whichever order is quickest.
    """
    samples = ops.cast(samples, "float32")
    if is_portable():
        return _by_convolution(samples, window, step, size)
    frames = _frames(samples, ops.convert_to_tensor(window, "float32"), step)
    if not is_fast():
        return ops.stack(ops.rfft(frames, size), axis=-1)
    import tensorflow as tf

    # The FFT stays outside XLA, where two at once can deadlock on a CPU.
    return _as_pairs(tf.signal.rfft(frames, [size]))


def power_of(parts: Tensor) -> Tensor:
    """The squared magnitudes of a transform, (batch, frames, size // 2 + 1)."""
    if len(parts.shape) == 3:  # By convolution: all real parts, and then all imaginary ones.
        real, imaginary = ops.split(parts, 2, axis=2)
    else:
        real, imaginary = parts[:, :, :, 0], parts[:, :, :, 1]
    return ops.square(real) + ops.square(imaginary)


def _by_convolution(samples: Tensor, window: np.ndarray, step: int, size: int) -> Tensor:
    """Neither LiteRT nor ONNX Runtime runs an FFT of any size."""
    waves = np.fft.rfft(np.diag(window), size)
    kernel = np.concatenate([waves.real, waves.imag], axis=1)[:, None].astype("float32")
    return ops.conv(ops.expand_dims(samples, -1), kernel, step, data_format="channels_last")


@fused
def _frames(samples: Tensor, window: Tensor, step: int) -> Tensor:
    length, size = samples.shape[1], window.shape[0]
    if length is None:
        return ops.extract_sequences(samples, size, step) * window
    # Gathering runs of samples is twice as fast as gathering single ones.
    run, num_frames = math.gcd(size, step), (length - size) // step + 1
    runs = ops.reshape(samples[:, : length // run * run], (-1, length // run, run))
    first_runs = ops.expand_dims(ops.arange(num_frames, dtype="int32") * (step // run), 1)
    frames = ops.take(runs, first_runs + ops.arange(size // run, dtype="int32"), axis=1)
    return ops.reshape(frames, (-1, num_frames, size)) * window


@traced_once
def _as_pairs(complex_values: Tensor) -> Tensor:
    """A view: `ops.rfft` copies both parts."""
    import tensorflow as tf

    @tf.custom_gradient
    def view(values: Tensor) -> Any:
        return tf.bitcast(values, tf.float32), lambda upstream: tf.bitcast(upstream, tf.complex64)

    return view(complex_values)
