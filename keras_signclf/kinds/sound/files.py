"""Decoding sounds to mono float32 samples in -1..1."""

import functools
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import soundfile
import soxr

from ...core import progress
from ...core.errors import UnreadableFile
from ...core.example import InMemory, Source, decoded_value, open_file
from ...core.parallel import in_background
from .arrays import array_to_samples, resample, to_mono
from .containers import is_irregular_ogg, ogg_links, surplus_wav_bytes
from .stream import Damage, SoundInfo, SoundStream

STANDARD_INPUT = Path("-")
MAX_CLIP_SECONDS = 600
MIN_SAMPLING_RATE, MAX_SAMPLING_RATE = 1_000, 768_000

# libsndfile is faster, but it corrupts MP3 frames, and fails on a FLAC with no length or a hole.
_SIGNATURES_FOR_FFMPEG = (b"ID3", b"\xff", b"fLaC")
_UNKNOWN_FRAMES = 1 << 62


@dataclass(frozen=True)
class Clip:
    """A whole sound, (samples,), at its own rate."""

    samples: np.ndarray
    info: SoundInfo
    damage: Damage


def describe_sound(source: Source) -> SoundInfo:
    """A clip's rate, length and layout, from its header where that has them."""
    if decoded_value(source) is None:
        with _open(source) as stream:
            if stream.info.duration:
                return stream.info
    return read_clip(source).info


def read_clip(source: Source, array_rate: int | None = None) -> Clip:
    """Decodes a whole clip. An array that has no rate of its own is taken to be at `array_rate`."""
    if isinstance(source, InMemory) and decoded_value(source) is not None:
        return _array_clip(source, source.sampling_rate or array_rate)
    return _read_whole(source)


def read_sound(source: Source, sampling_rate: int) -> np.ndarray:
    """A whole clip, (samples,), at `sampling_rate`. A note says what damage took from it."""
    clip = read_clip(source, sampling_rate)
    _note_damage(source, clip.damage)
    return resample(clip.samples, clip.info.sampling_rate, sampling_rate)


def stream_sound(source: Source, sampling_rate: int) -> Iterator[np.ndarray]:
    """A recording of any length, in short blocks at `sampling_rate`."""
    blocks = _stream(source, sampling_rate)
    # PyAV swallows a Ctrl-C that arrives while it waits for a pipe.
    return in_background(blocks) if source == STANDARD_INPUT else blocks


def _stream(source: Source, sampling_rate: int) -> Iterator[np.ndarray]:
    with _open(source, array_rate=sampling_rate) as stream:
        resampler = soxr.ResampleStream(stream.info.sampling_rate, sampling_rate, 1)
        for block in stream.blocks:
            yield resampler.resample_chunk(np.ascontiguousarray(to_mono(block, source)))
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)
    _note_damage(source, stream.damage)


def _note_damage(source: Source, damage: Damage) -> None:
    if damage:
        progress.note(f"{_name(source)} is damaged. {damage}")


def _name(source: Source) -> str:
    return "Standard input" if source == STANDARD_INPUT else str(source)


def _array_clip(source: InMemory, rate: int | None) -> Clip:
    if rate is None:
        raise UnreadableFile(source, "an array of samples carries no rate. Pass `sampling_rate`.")
    _check_rate(source, rate)
    samples = array_to_samples(np.asarray(source.value), source)
    channels = np.size(source.value) // len(samples)
    return Clip(samples, SoundInfo(rate, len(samples) / rate, channels, "array"), Damage())


def _read_whole(source: Source) -> Clip:
    with _open(source, block_seconds=30) as stream:
        rate, parts, length = stream.info.sampling_rate, [], 0
        for block in stream.blocks:
            parts.append(to_mono(block, source))
            length += len(block)
            if length > MAX_CLIP_SECONDS * rate:
                raise UnreadableFile(
                    source,
                    f"it is over the limit of {MAX_CLIP_SECONDS} s for a clip. "
                    "Cut it, or `scan` it.",
                )
    return Clip(np.concatenate(parts), replace(stream.info, duration=length / rate), stream.damage)


@contextmanager
def _open(
    source: Source,
    *,
    block_seconds: int = 1,
    array_rate: int | None = None,
) -> Iterator[SoundStream]:
    """Opens a sound, whether it is a file, an array or standard input."""
    if decoded_value(source) is not None:
        clip = read_clip(source, array_rate)
        starts = range(clip.info.sampling_rate, len(clip.samples), clip.info.sampling_rate)
        yield SoundStream(clip.info, iter(np.split(clip.samples[:, None], starts)))
        return
    try:
        with _open_encoded(source, block_seconds) as stream:
            _check_rate(source, stream.info.sampling_rate)
            yield replace(stream, blocks=_at_least_one(stream.blocks, source))
    except OSError as error:
        raise UnreadableFile(_name(source), f"{error.strerror}.") from error


@contextmanager
def _open_encoded(source: Source, block_seconds: int) -> Iterator[SoundStream]:
    if source == STANDARD_INPUT:
        # Python's buffered reader would hold a lock while it waits, and so block the exit.
        links = ogg_links(functools.partial(os.read, sys.stdin.fileno()))
        with _open_with_ffmpeg(links, source, ignore_length=True) as stream:
            yield stream
        return
    with open_file(source) as file:
        surplus, is_irregular = surplus_wav_bytes(file), is_irregular_ogg(file)
        sound = None if surplus > 0 or is_irregular else _open_with_libsndfile(file)
        if sound is not None:
            with sound:
                yield _libsndfile_stream(sound, block_seconds, is_cut=surplus < 0)
            return
    with open_file(source) as file:
        files = ogg_links(file.read) if is_irregular else [file]
        with _open_with_ffmpeg(files, source, ignore_length=surplus > 0) as stream:
            yield stream


def _open_with_ffmpeg(
    files: Iterable[Any], source: Source, ignore_length: bool
) -> AbstractContextManager[SoundStream]:
    from .ffmpeg import open_with_ffmpeg  # Slow to import, and most files do without it.

    return open_with_ffmpeg(files, _name(source), ignore_length=ignore_length)


def _open_with_libsndfile(file: BinaryIO) -> soundfile.SoundFile | None:
    file.seek(0)
    if file.read(4).startswith(_SIGNATURES_FOR_FFMPEG):
        return None
    file.seek(0)
    try:
        if hasattr(file, "name"):  # Through the descriptor, it needs no calls back into Python.
            os.lseek(file.fileno(), 0, os.SEEK_SET)
            sound = soundfile.SoundFile(os.dup(file.fileno()))
        else:
            sound = soundfile.SoundFile(file)
    except soundfile.LibsndfileError:
        return None
    if sound.subtype.startswith("MPEG") or not 0 < sound.frames < _UNKNOWN_FRAMES:
        sound.close()
        return None
    return sound


def _libsndfile_stream(sound: soundfile.SoundFile, block_seconds: int, is_cut: bool) -> SoundStream:
    rate = sound.samplerate
    info = SoundInfo(rate, sound.frames / rate, sound.channels, sound.format)
    damage = Damage(cut_at=info.duration if is_cut else None)

    def blocks() -> Iterator[np.ndarray]:
        length = 0
        try:
            while len(block := sound.read(rate * block_seconds, "float32", always_2d=True)):
                length += len(block)
                yield block
        except soundfile.LibsndfileError:
            damage.cut_at = length / rate

    return SoundStream(info, blocks(), damage)


def _check_rate(source: Source, rate: int) -> None:
    if not MIN_SAMPLING_RATE <= rate <= MAX_SAMPLING_RATE:
        raise UnreadableFile(
            _name(source),
            f"its rate of {rate} Hz is outside {MIN_SAMPLING_RATE} to {MAX_SAMPLING_RATE} Hz. "
            "Resample it.",
        )


def _at_least_one(blocks: Iterator[np.ndarray], source: Source) -> Iterator[np.ndarray]:
    first = next(blocks, None)
    if first is None:
        raise UnreadableFile(_name(source), "it holds no samples. Record or export it again.")
    yield first
    yield from blocks
