"""Decoding with FFmpeg, packet by packet, so that damage costs only what it hit."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import av
import numpy as np

from ...core.errors import UnreadableFile
from ..media import open_media
from .containers import starts_with_tag
from .stream import Damage, SoundInfo, SoundStream

_FORMATS_WITHOUT_TIMES = ("mp3", "aac", "ac3", "eac3", "amr")
_BLOCKS_PER_SECOND = 10
_SHORTEST_GAP_SECONDS = 0.05  # Timestamps jitter by less.
_LONGEST_GAP_SECONDS = 3600  # A larger jump is a clock that was set anew.
_SHORTEST_CUT_SECONDS = 0.25
_ID3_HEADER_BYTES = 10


@contextmanager
def open_with_ffmpeg(
    links: Iterable[Any], name: object, *, ignore_length: bool = False
) -> Iterator[SoundStream]:
    """Decodes open files one after the other, as one sound at the first one's rate.

    Args:
        links: Files to read.
        name: What messages call the sound.
        ignore_length: Reads a WAV to its end, whatever its header says.
    """
    options = {"ignore_length": str(int(ignore_length))}
    with closing(_containers(links, name, options)) as containers:
        first = next(containers)
        track = first.streams.audio[0]
        codec, duration = track.codec_context, (first.duration or 0) / av.time_base
        codec_name = codec.name.upper().removesuffix("FLOAT")
        info = SoundInfo(codec.sample_rate, duration, codec.channels, codec_name)
        decoder = _Decoder(info.sampling_rate)
        blocks = itertools.chain.from_iterable(
            map(decoder.decode, itertools.chain([first], containers))
        )
        yield SoundStream(info, blocks, decoder.damage)


def _containers(links: Iterable[Any], name: object, options: dict[str, str]) -> Any:
    for number, link in enumerate(links):
        try:
            container = open_media(link, **options)
        except (av.FFmpegError, OSError) as error:
            if number:  # A recording that stopped inside a link's headers.
                return
            raise UnreadableFile(
                name, "it is damaged, or not a sound in a known format. Export it again as WAV."
            ) from error
        with container:
            if not container.streams.audio:
                raise UnreadableFile(name, "it has no sound track. Remove it.")
            if container.streams.audio[0].codec_context is None:
                raise UnreadableFile(name, "its codec is unknown. Export it again as WAV.")
            yield container


class _Decoder:
    """Turns containers into blocks at one rate, with silence in place of what is lost."""

    def __init__(self, sampling_rate: int) -> None:
        self.damage = Damage()
        self._rate = sampling_rate
        self._seconds = 0.0
        self._converter: Any = None
        self._layout: tuple[Any, ...] = ()

    def decode(self, container: Any) -> Iterator[np.ndarray]:
        start = self._seconds
        has_times = container.format.name not in _FORMATS_WITHOUT_TIMES
        clock = _Timestamps(container) if has_times else _ByteCount(container)
        for packet, frames in _decoded_packets(container):
            if gap := clock.gap_before(packet, frames):
                yield from self._silence(gap)
            for frame in frames:
                yield from self._convert(frame)
        yield from self._flush()
        if clock.is_cut(self._seconds - start):
            self.damage.cut_at = self._seconds

    def _convert(self, frame: Any) -> Iterator[np.ndarray]:
        layout = (frame.sample_rate, frame.format.name, frame.layout.name)
        if layout != self._layout:  # Joined files may differ in all of these.
            yield from self._flush()
            size = max(1, self._rate // _BLOCKS_PER_SECOND)
            self._converter = av.AudioResampler("fltp", rate=self._rate, frame_size=size)
            self._layout = layout
        self._seconds += frame.samples / frame.sample_rate
        frame.pts = None
        for block in self._converter.resample(frame):
            yield block.to_ndarray().T

    def _flush(self) -> Iterator[np.ndarray]:
        if self._layout:
            self._layout = ()
            for block in self._converter.resample(None):
                yield block.to_ndarray().T

    def _silence(self, seconds: float) -> Iterator[np.ndarray]:
        yield from self._flush()
        self.damage.gaps.append((self._seconds, seconds))
        self._seconds += seconds
        length = round(seconds * self._rate)
        for start in range(0, length, self._rate):
            yield np.zeros((min(self._rate, length - start), 1), np.float32)


def _decoded_packets(container: Any) -> Iterator[tuple[Any, list[Any]]]:
    """Each packet with its frames, of which a damaged one has none."""
    with suppress(av.FFmpegError):  # Where the container itself breaks, the sound ends.
        for packet in container.demux(audio=0):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                frames = []
            yield packet, frames


def _seconds_in(frames: list[Any]) -> float:
    return sum(frame.samples / frame.sample_rate for frame in frames)


def _stated_seconds(container: Any) -> float:
    track = container.streams.audio[0]
    return float((track.duration or 0) * track.time_base)


class _Timestamps:
    """Finds what is lost from the jumps in a container's times."""

    def __init__(self, container: Any) -> None:
        self._stated_seconds = _stated_seconds(container)
        self._expected: float | None = None

    def gap_before(self, packet: Any, frames: list[Any]) -> float:
        if not frames:
            return 0.0
        expected, time = self._expected, frames[0].time
        start = expected if time is None else time
        self._expected = None if start is None else start + _seconds_in(frames)
        gap = 0.0 if expected is None or time is None else time - expected
        return gap if _SHORTEST_GAP_SECONDS < gap < _LONGEST_GAP_SECONDS else 0.0

    def is_cut(self, seconds: float) -> bool:
        return seconds < self._stated_seconds - _SHORTEST_CUT_SECONDS


class _ByteCount:
    """Finds what is lost from a bare stream, such as MP3, by its bytes and its bit rate."""

    def __init__(self, container: Any) -> None:
        # A length that FFmpeg estimates fits the file's size. One from a header may not.
        bit_rate = container.streams.audio[0].codec_context.bit_rate or 0
        self._lacks_bytes = 0 < container.size < 0.95 * _stated_seconds(container) * bit_rate / 8
        self._good_bytes, self._good_seconds = 0, 0.0
        self._lost_bytes = self._tag_bytes_to_come = 0
        self._ends_inside_a_packet = False

    def gap_before(self, packet: Any, frames: list[Any]) -> float:
        content = bytes(packet) if packet.size else b""
        unpadded = content.lstrip(b"\0")
        if self._skips_tag(unpadded):
            self._lost_bytes = 0
            frames.clear()  # Bytes of a cover picture can pass for a frame.
            return 0.0
        if not frames:
            self._lost_bytes += len(content)
            self._ends_inside_a_packet |= bool(unpadded)
            return 0.0
        lost = self._lost_bytes + len(content) - len(unpadded)
        gap = lost * self._good_seconds / self._good_bytes if self._good_bytes else 0.0
        self._good_bytes += len(unpadded)
        self._good_seconds += _seconds_in(frames)
        self._lost_bytes, self._ends_inside_a_packet = 0, False
        return gap

    def is_cut(self, seconds: float) -> bool:
        return self._lacks_bytes or self._ends_inside_a_packet

    def _skips_tag(self, content: bytes) -> bool:
        """Joined files hold the later ones' tags, which may run over many packets."""
        is_tag = self._tag_bytes_to_come > 0 or starts_with_tag(content)
        start = content.find(b"ID3") if is_tag and self._tag_bytes_to_come <= 0 else -1
        if start >= 0:
            digits = content[start + 6 : start + _ID3_HEADER_BYTES]  # Seven bits in each.
            size = sum(digit << 7 * place for place, digit in enumerate(reversed(digits)))
            self._tag_bytes_to_come = start + _ID3_HEADER_BYTES + size
        self._tag_bytes_to_come -= len(content) if is_tag else 0
        return is_tag
