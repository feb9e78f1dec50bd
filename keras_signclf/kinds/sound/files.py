"""Decoding sounds to mono float32 samples in -1..1."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from ...core.errors import UnreadableFile

STANDARD_INPUT = Path("-")
MAX_CLIP_SECONDS = 600
MIN_SAMPLING_RATE, MAX_SAMPLING_RATE = 1_000, 768_000

# Playlist formats are left out: they would make FFmpeg open other files and addresses.
_CONTAINERS = "mp3,mov,matroska,aac"
_STREAMS = _CONTAINERS + ",wav,flac,ogg,aiff,au"


@dataclass(frozen=True)
class SoundInfo:
    sampling_rate: int
    duration: float
    channels: int
    format: str


def describe_sound(path: Path) -> SoundInfo:
    """A clip's rate, length and layout, from its header where that has them."""
    with _open(path) as (info, blocks):
        duration = info.duration or sum(map(len, blocks)) / info.sampling_rate
    _check_length(path, duration)
    return SoundInfo(info.sampling_rate, duration, info.channels, info.format)


def read_sound(path: Path, sampling_rate: int | None = None) -> np.ndarray:
    """A whole clip, (samples,), at `sampling_rate` or else at its own rate."""
    with _open(path, block_seconds=30) as (info, blocks):
        _check_length(path, info.duration)
        parts, length = [], 0
        for block in blocks:
            parts.append(to_mono(block, path))
            length += len(block)
            _check_length(path, length / info.sampling_rate)
    return resample(np.concatenate(parts), info.sampling_rate, sampling_rate or info.sampling_rate)


def stream_sound(path: Path, sampling_rate: int) -> Iterator[np.ndarray]:
    """A recording of any length, in short blocks at `sampling_rate`."""
    with _open(path) as (info, blocks):
        resampler = soxr.ResampleStream(info.sampling_rate, sampling_rate, 1)
        for block in blocks:
            yield resampler.resample_chunk(to_mono(block, path))
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def resample(samples: np.ndarray, source_rate: int, target_rate: int) -> np.ndarray:
    if source_rate == target_rate:
        return samples
    return soxr.resample(samples, source_rate, target_rate)


def to_mono(samples: np.ndarray, name: object = "The array") -> np.ndarray:
    """Mixes (samples,) or (samples, channels), of any sample type, to float32 (samples,)."""
    if samples.ndim not in (1, 2) or not samples.size or samples.dtype.kind not in "iuf":
        raise UnreadableFile(name, f"expected samples, but its shape is {samples.shape}.")
    if samples.dtype.kind in "iu":
        limits = np.iinfo(samples.dtype)
        samples = (samples - float(limits.min)) / 2 ** (limits.bits - 1) - 1
    samples = samples.astype(np.float32, copy=False).reshape(len(samples), -1)
    if not np.isfinite(samples).all():
        raise UnreadableFile(name, "it holds samples that are NaN or infinite. Export it again.")
    if samples.shape[1] == 1:
        return samples[:, 0]
    mix = samples @ np.full(samples.shape[1], 1 / samples.shape[1], np.float32)
    energy = np.einsum("sc,sc->c", samples, samples)
    # Channels wired in opposite phase would cancel to silence.
    return mix if mix @ mix >= 0.01 * energy.max() else samples[:, energy.argmax()].copy()


def _check_length(path: Path, duration: float) -> None:
    if duration > MAX_CLIP_SECONDS:
        raise UnreadableFile(
            path, f"it is over the limit of {MAX_CLIP_SECONDS} s for a clip. Cut it, or `scan` it."
        )


_Opened = tuple[SoundInfo, Iterator[np.ndarray]]


@contextmanager
def _open(path: Path, block_seconds: int = 1) -> Iterator[_Opened]:
    """The header, where an unknown duration is 0, and blocks of (samples, channels)."""
    try:
        with _open_with_either(path, block_seconds) as (info, blocks):
            if not MIN_SAMPLING_RATE <= info.sampling_rate <= MAX_SAMPLING_RATE:
                raise UnreadableFile(
                    path,
                    f"its rate of {info.sampling_rate} Hz is outside "
                    f"{MIN_SAMPLING_RATE} to {MAX_SAMPLING_RATE} Hz. Resample it.",
                )
            yield info, _at_least_one(blocks, path)
    except soundfile.LibsndfileError as error:
        raise UnreadableFile(path, f"it is damaged ({error.error_string})") from error
    except OSError as error:
        raise UnreadableFile(path, f"{error.strerror}.") from error


def _at_least_one(blocks: Iterator[np.ndarray], path: Path) -> Iterator[np.ndarray]:
    first = next(blocks, None)
    if first is None:
        raise UnreadableFile(path, "it holds no samples. Record or export it again.")
    yield first
    yield from blocks


@contextmanager
def _open_with_either(path: Path, block_seconds: int) -> Iterator[_Opened]:
    if path == STANDARD_INPUT:
        with _open_container(_Pipe(), "Standard input", _STREAMS) as opened:
            yield opened
        return
    with path.open("rb", buffering=0) as raw:
        try:
            file = soundfile.SoundFile(raw.fileno(), closefd=False)
        except soundfile.LibsndfileError:
            file = None
        # soundfile seeks after every block, which corrupts MP3 frames.
        if file is not None and file.format != "MP3":
            with file:
                rate = file.samplerate
                info = SoundInfo(rate, file.frames / rate, file.channels, file.format)
                yield info, _blocks(file, rate * block_seconds)
            return
    with path.open("rb") as stream, _open_container(stream, path, _CONTAINERS) as opened:
        yield opened


def _blocks(file: soundfile.SoundFile, size: int) -> Iterator[np.ndarray]:
    while len(block := file.read(size, "float32", always_2d=True)):
        yield block


class _Pipe:
    """Standard input, handing over what has arrived so that live sound is not held back."""

    def read(self, size: int) -> bytes:
        return sys.stdin.buffer.read1(size)  # type: ignore[union-attr]


@contextmanager
def _open_container(file: Any, name: object, formats: str) -> Iterator[_Opened]:
    import av

    def blocks() -> Iterator[np.ndarray]:
        to_float = av.AudioResampler("fltp", rate=stream.rate)
        for frame in container.decode(stream):
            yield from (part.to_ndarray().T for part in to_float.resample(frame))

    try:
        options = {"format_whitelist": formats}
        with av.open(file, "r", options=options) as container:
            if not container.streams.audio:
                raise UnreadableFile(name, "it has no sound track. Remove it.")
            stream = container.streams.audio[0]
            duration = (container.duration or 0) / av.time_base
            info = SoundInfo(stream.rate, duration, stream.channels, stream.name.upper())
            yield info, blocks()
    except av.FFmpegError as error:
        raise UnreadableFile(
            name, "it is damaged, or not a sound in a known format. Export it again as WAV."
        ) from error
