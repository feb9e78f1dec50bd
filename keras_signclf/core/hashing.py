"""Digests of files."""

import hashlib
from pathlib import Path
from typing import BinaryIO

_BLOCK_BYTES = 1 << 20


def sha256(file: Path | BinaryIO) -> str:
    """The SHA-256 of a path's or an open file's bytes, in hexadecimal."""
    if isinstance(file, Path):
        with file.open("rb") as opened:
            return sha256(opened)
    digest = hashlib.sha256()
    while block := file.read(_BLOCK_BYTES):
        digest.update(block)
    return digest.hexdigest()
