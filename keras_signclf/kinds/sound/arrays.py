"""The one rule by which an array is read as a sound."""

import numpy as np
import soxr

from ...core.errors import UnreadableFile

MAX_CHANNELS = 8
_MIN_SAMPLES_PER_CHANNEL = 32  # A grey picture is never this narrow.
_USUAL_BIT_DEPTHS = (16, 24, 32, 64)
_LOUDEST_FLOAT = 128  # Floats beyond this are integer samples that were cast but not scaled.
_MIN_CHANNEL_CORRELATION = 0.3
_MIN_SHARE_AFTER_MIXING = 0.01


def looks_like_samples(array: np.ndarray) -> bool:
    """Whether an array has the shape of one clip, with its channels on either axis."""
    if array.ndim != 2:
        return array.ndim == 1
    channels, length = sorted(array.shape)
    is_narrow = channels <= MAX_CHANNELS and length >= _MIN_SAMPLES_PER_CHANNEL * channels
    return channels <= 2 or is_narrow


def holds_several_clips(array: np.ndarray, num_samples: int) -> bool:
    """Whether an array that is given alone to a model of `num_samples` is a batch.

    Rows are clips, as in Keras. The exceptions are (samples, channels), and a few rows that
    do not have the model's length and carry one sound, as librosa and torchaudio load stereo.
    """
    if array.ndim != 2:
        return array.ndim > 2
    rows, columns = array.shape
    if columns <= MAX_CHANNELS:
        return False
    return columns == num_samples or rows > MAX_CHANNELS or not _carry_one_sound(array)


def array_to_samples(array: np.ndarray, name: object = "The array") -> np.ndarray:
    """Float32 (samples,) in -1..1 from one clip, of any type and with channels on either axis."""
    if not looks_like_samples(array) or not array.size or array.dtype.kind not in "iuf":
        raise UnreadableFile(
            name,
            "expected numbers in the shape (samples,), (samples, channels) or "
            f"(channels, samples), got {array.dtype} {array.shape}.",
        )
    channels = array.reshape(len(array), -1)
    if channels.shape[1] > channels.shape[0]:
        channels = channels.T
    return to_mono(_to_unit_range(channels), name)


def to_mono(channels: np.ndarray, name: object) -> np.ndarray:
    """Mixes float32 (samples, channels) to (samples,)."""
    if not np.isfinite(channels).all():
        raise UnreadableFile(name, "it holds samples that are NaN or infinite. Export it again.")
    count = channels.shape[1]
    if count == 1:
        return channels[:, 0]
    mix = channels @ np.full(count, 1 / count, np.float32)
    energy = np.einsum("sc,sc->c", channels, channels)
    if mix @ mix < _MIN_SHARE_AFTER_MIXING * energy.max():  # They are wired in opposite phase.
        return channels[:, energy.argmax()].copy()
    return mix


def resample(samples: np.ndarray, source_rate: int, target_rate: int) -> np.ndarray:
    """Changes the rate, and keeps pitch and length."""
    if source_rate == target_rate:
        return samples
    return soxr.resample(samples, source_rate, target_rate)


def _to_unit_range(values: np.ndarray) -> np.ndarray:
    floats = values.astype(np.float32, copy=False)
    if values.dtype.kind in "iu" and values.itemsize <= 2:
        full_scale = 2 ** (8 * values.itemsize - 1)
        return floats / full_scale - (values.dtype.kind == "u")
    peak = max(floats.max(), -floats.min())
    if values.dtype.kind == "f" and not _LOUDEST_FLOAT < peak < np.inf:
        return floats
    # A wide type says nothing of the depth: NumPy holds a list of 16-bit samples as int64.
    bits = next((bits for bits in _USUAL_BIT_DEPTHS if peak <= 2.0 ** (bits - 1)), 64)
    return floats / np.float32(2.0 ** (bits - 1))


def _carry_one_sound(rows: np.ndarray) -> bool:
    sounding = rows[np.ptp(rows, axis=1) > 0]
    if len(sounding) < max(2, len(rows)):
        return len(rows) == 1
    return bool(np.abs(np.corrcoef(rows)).min() >= _MIN_CHANNEL_CORRELATION)
