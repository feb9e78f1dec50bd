"""Decoding sounds to mono float32 samples in -1..1."""

import functools
import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import soundfile
import soxr

from ...core import progress
from ...core.errors import UnreadableFile
from ...core.example import InMemory, Source, Stretch, decoded_value, open_file
from ...core.parallel import in_background
from .arrays import array_to_samples, resample, to_mono
from .containers import is_irregular_ogg, ogg_links, surplus_wav_bytes
from .live import open_microphone, raw_stream
from .stream import Damage, SoundInfo, SoundStream

STANDARD_INPUT, MICROPHONE = Path("-"), Path("microphone")
MAX_CLIP_SECONDS = 600
MIN_SAMPLING_RATE, MAX_SAMPLING_RATE = 1_000, 768_000

# libsndfile is faster, but it corrupts MP3 frames, and fails on a FLAC with no length or a hole.
_SIGNATURES_FOR_FFMPEG = (b"ID3", b"\xff", b"fLaC")
_SIGNATURES = (b"RIFF", b"RF64", b"OggS", b"fLaC", b"ID3", b"FORM", b".snd", b"\x1aE\xdf\xa3")
_UNKNOWN_FRAMES = 1 << 62


@dataclass(frozen=True)
class Clip:
    """A whole sound, (samples,), at its own rate."""

    samples: np.ndarray
    info: SoundInfo
    damage: Damage


def describe_sound(source: Source) -> SoundInfo:
    """A clip's rate, length and layout, from its header where that has them."""
    if isinstance(source, Stretch):
        with _open(source.recording.source) as stream:
            return replace(stream.info, duration=source.end - source.start)
    if decoded_value(source) is None:
        with _open(source) as stream:
            if stream.info.duration:
                return stream.info
    return read_clip(source).info


def sound_duration(source: Source, array_rate: int | None = None) -> float:
    """The seconds that a recording of any length holds. Its header may only estimate them."""
    with _open(source, block_seconds=30, array_rate=array_rate) as stream:
        return sum(map(len, stream.blocks)) / stream.info.sampling_rate


def read_stretches(stretches: Sequence[Stretch], array_rate: int | None = None) -> Iterator[Clip]:
    """Decodes parts of one recording, which are in the order of their starts, in one pass."""
    if not stretches:
        return
    source = stretches[0].recording.source
    with _open(source, block_seconds=10, array_rate=array_rate) as stream:
        rate, held, first = stream.info.sampling_rate, np.zeros(0, np.float32), 0
        for stretch in stretches:
            start = round(stretch.start * rate)
            end = max(start + 1, round(stretch.end * rate))
            while first + len(held) < end and (block := next(stream.blocks, None)) is not None:
                passed = min(len(held), start - first)
                held, first = (
                    np.concatenate([held[passed:], to_mono(block, source)]),
                    first + passed,
                )
            samples = held[min(start - first, len(held) - 1) : end - first]
            yield Clip(samples, replace(stream.info, duration=len(samples) / rate), Damage())


def read_clip(source: Source, array_rate: int | None = None) -> Clip:
    """Decodes a whole clip. An array that has no rate of its own is taken to be at `array_rate`."""
    if isinstance(source, Stretch):
        (clip,) = read_stretches([source], array_rate)
        return clip
    if isinstance(source, InMemory) and decoded_value(source) is not None:
        return _array_clip(source, source.sampling_rate or array_rate)
    return _read_whole(source)


def read_sound(source: Source, sampling_rate: int) -> np.ndarray:
    """A whole clip, (samples,), at `sampling_rate`. A note says what damage took from it."""
    clip = read_clip(source, sampling_rate)
    _note_damage(source, clip.damage)
    return resample(clip.samples, clip.info.sampling_rate, sampling_rate)


def is_live(source: Source) -> bool:
    """Whether this is standard input or the microphone. A file of that name goes first."""
    return source == STANDARD_INPUT or (source == MICROPHONE and not MICROPHONE.exists())


def stream_sound(
    source: Source, sampling_rate: int, raw_rate: int | None = None
) -> Iterator[np.ndarray]:
    """A recording of any length, in short blocks at `sampling_rate`.

    With `raw_rate`, standard input may hold samples at that rate with no header.
    """
    blocks = _stream(source, sampling_rate, raw_rate)
    # PyAV swallows a Ctrl-C that arrives while it waits for a pipe.
    return in_background(blocks) if source == STANDARD_INPUT else blocks


def _stream(source: Source, sampling_rate: int, raw_rate: int | None) -> Iterator[np.ndarray]:
    opened = _open(source, array_rate=sampling_rate, raw_rate=raw_rate)
    with open_microphone() if is_live(source) and source == MICROPHONE else opened as stream:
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
    raw_rate: int | None = None,
) -> Iterator[SoundStream]:
    """Opens a sound, whether it is a file, an array or standard input."""
    if decoded_value(source) is not None:
        clip = read_clip(source, array_rate)
        starts = range(clip.info.sampling_rate, len(clip.samples), clip.info.sampling_rate)
        yield SoundStream(clip.info, iter(np.split(clip.samples[:, None], starts)))
        return
    try:
        is_piped = source == STANDARD_INPUT
        with _open_pipe(raw_rate) if is_piped else _open_file(source, block_seconds) as stream:
            _check_rate(source, stream.info.sampling_rate)
            yield replace(stream, blocks=_at_least_one(stream.blocks, source))
    except OSError as error:
        raise UnreadableFile(_name(source), f"{error.strerror}.") from error


@contextmanager
def _open_pipe(raw_rate: int | None) -> Iterator[SoundStream]:
    # Python's buffered reader would hold a lock while it waits, and so block the exit.
    read_more = functools.partial(os.read, sys.stdin.fileno())
    head = io.BytesIO(b"".join(read_more(1) for _ in range(4)))

    def read(size: int) -> bytes:
        return head.read(size) or read_more(size)

    if raw_rate and not head.getvalue().startswith(_SIGNATURES):
        yield raw_stream(read, raw_rate)
        return
    try:
        with _open_with_ffmpeg(ogg_links(read), STANDARD_INPUT, ignore_length=True) as stream:
            yield stream
    except UnreadableFile as error:
        advice = "For raw 16-bit samples, give their rate: --sampling-rate."
        raise UnreadableFile(error.name, f"{error.reason} {advice}") from error


@contextmanager
def _open_file(source: Source, block_seconds: int) -> Iterator[SoundStream]:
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
