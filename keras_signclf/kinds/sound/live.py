"""Sound as it happens: a microphone, or raw samples on standard input."""

import queue
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...core.errors import InputError, import_extra
from .stream import SoundInfo, SoundStream

_BLOCKS_PER_SECOND = 20
_MAX_SECONDS_BEHIND = 60
_SILENCE_TIMEOUT_SECONDS = 5
_BYTES_AT_ONCE = 1 << 16


@contextmanager
def open_microphone() -> Iterator[SoundStream]:
    """The system's default input, at its own rate."""
    try:
        sounddevice = import_extra("sounddevice", "microphone")
    except OSError as error:
        raise InputError(f"Cannot listen: {error}. On Linux, install libportaudio2.") from error
    arrived: queue.Queue[np.ndarray] = queue.Queue()

    def receive(samples: np.ndarray, *_: Any) -> None:
        arrived.put(samples.copy())

    def blocks() -> Iterator[np.ndarray]:
        while arrived.qsize() < _MAX_SECONDS_BEHIND * _BLOCKS_PER_SECOND:
            try:
                yield arrived.get(timeout=_SILENCE_TIMEOUT_SECONDS)
            except queue.Empty:
                raise InputError("The microphone sends nothing. Check its connection.") from None
        raise InputError("The model is too slow to listen live. Export it to LiteRT, and use that.")

    try:
        rate = round(sounddevice.query_devices(kind="input")["default_samplerate"])
        size = rate // _BLOCKS_PER_SECOND
        with sounddevice.InputStream(rate, size, channels=1, dtype="float32", callback=receive):
            yield SoundStream(SoundInfo(rate, 0, 1, "microphone"), blocks())
    except sounddevice.PortAudioError as error:
        raise InputError(f"Cannot listen to a microphone ({error}). Connect one.") from error


def raw_stream(read: Callable[[int], bytes], rate: int) -> SoundStream:
    """Mono 16-bit little-endian samples with no header, as fast as `read` gives them."""

    def blocks() -> Iterator[np.ndarray]:
        held = b""
        while content := read(_BYTES_AT_ONCE):
            held += content
            if whole := len(held) // 2:
                yield np.frombuffer(held, "<i2", whole)[:, None] / np.float32(32768)
                held = held[2 * whole :]

    return SoundStream(SoundInfo(rate, 0, 1, "raw"), blocks())
