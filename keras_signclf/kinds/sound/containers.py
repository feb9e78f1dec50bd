"""What the decoders miss about WAV and Ogg files: a wrong length, damage, and chains."""

import io
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO

_TAGS = (b"ID3", b"TAG", b"APETAGEX")
_MAX_PADDING_BYTES = 64
_UNKNOWN_LENGTH = 0x7FFF0000  # From here on, a length stands for "until the stream ends".
_FIRST_PAGE = b"OggS\x00\x02"
_LATER_PAGE = re.compile(rb"OggS\x00[\x00\x01\x04\x05]")
_PAGE_HEADER = struct.Struct("<18xI4sB")
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_READ_BYTES = 1 << 16


def starts_with_tag(data: bytes) -> bool:
    """Whether these bytes hold a title, a cover or the like, and no sound."""
    return data.startswith(_TAGS)


def surplus_wav_bytes(file: BinaryIO) -> int:
    """How many more bytes of samples a WAV holds than its header says, or else 0.

    A recorder that loses power leaves a stale header, and a surplus. A cut file has a deficit.
    """
    total = file.seek(0, io.SEEK_END)
    file.seek(0)
    if not re.fullmatch(rb"(RIFF|RF64)....WAVE", file.read(12), re.DOTALL):
        return 0
    long_length = None
    while len(header := file.read(8)) == 8:
        name, length = struct.unpack("<4sI", header)
        start = file.tell()
        if name == b"ds64":  # RF64 keeps the samples' length here.
            long_length = int.from_bytes(file.read(16)[8:], "little")
        if name == b"data":
            length = length if long_length is None else long_length
            return _surplus(file, start + length + length % 2, total, length)
        file.seek(start + length + length % 2)
    return 0


def _surplus(file: BinaryIO, end: int, total: int, length: int) -> int:
    surplus = total - end
    if abs(surplus) <= _MAX_PADDING_BYTES or (surplus < 0 and length >= _UNKNOWN_LENGTH):
        return 0
    if surplus < 0:
        return surplus
    file.seek(end - length % 2)
    after = file.read(9)
    for following in (after[:8], after[1:]):  # Some writers leave out an odd chunk's padding.
        name, size = struct.unpack("<4sI", following)
        if starts_with_tag(following) or (re.fullmatch(rb"[\w ]{4}", name) and size <= surplus):
            return 0
    return surplus


def is_irregular_ogg(file: BinaryIO) -> bool:
    """Whether an Ogg file is damaged, or is a chain of streams, as a recording of web radio is."""
    file.seek(0)
    number = 0
    while header := file.read(_PAGE_HEADER.size):
        if len(header) < _PAGE_HEADER.size or not header.startswith(b"OggS"):
            return number > 0
        page_number, checksum, num_segments = _PAGE_HEADER.unpack(header)
        sizes = file.read(num_segments)
        page = header[:22] + bytes(4) + header[26:] + sizes + file.read(sum(sizes))
        if page_number != number or _ogg_checksum(page) != checksum:
            return True
        number += 1
    return False


def _ogg_checksum(page: bytes) -> bytes:
    """Ogg's CRC is zlib's with the bits of each byte reversed, and without its inversions."""
    crc = zlib.crc32(page.translate(_REVERSED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return crc.to_bytes(4, "big").translate(_REVERSED_BITS)


def ogg_links(read: Callable[[int], bytes]) -> Iterator["OggLink"]:
    """Each stream of a chain in turn. Anything but Ogg is one link."""
    link = OggLink(read)
    yield link
    while link.rest:
        link = OggLink(read, link.rest)
        yield link


class OggLink:
    """A file that ends where the next stream of a chain starts. It never seeks.

    FFmpeg stops at a link with other channels, another rate or another codec.
    """

    def __init__(self, read: Callable[[int], bytes], start: bytes = b"") -> None:
        self._read = read
        self._buffer = start or read(_READ_BYTES)
        self._is_past_headers = False
        self._is_ogg = self._buffer.startswith(b"OggS")
        self.rest = b""

    def read(self, size: int) -> bytes:
        """Up to `size` bytes, and as soon as there are any, so that live sound is not held back."""
        if not self._buffer and not self.rest:
            self._buffer = self._read(_READ_BYTES)
        if self._is_ogg and not self.rest:
            self._stop_at_next_link()
        data, self._buffer = self._buffer[:size], self._buffer[size:]
        return data

    def _stop_at_next_link(self) -> None:
        while self._ends_inside_a_marker() and (more := self._read(len(_FIRST_PAGE))):
            self._buffer += more
        # Streams that play together all have their first page at the start.
        if self._is_past_headers:
            search_from = 0
        elif later_page := _LATER_PAGE.search(self._buffer):
            search_from, self._is_past_headers = later_page.start(), True
        else:
            return
        if (end := self._buffer.find(_FIRST_PAGE, search_from)) >= 0:
            self._buffer, self.rest = self._buffer[:end], self._buffer[end:]

    def _ends_inside_a_marker(self) -> bool:
        return any(self._buffer.endswith(_FIRST_PAGE[:n]) for n in range(1, len(_FIRST_PAGE)))
