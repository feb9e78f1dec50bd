"""Short hashes by which a model knows its training files, and their copies, again.

A hash has 8 bytes of the file's SHA-256, then 32 that say on which side of 256 random planes its
fingerprint lies. Nothing can be heard or seen in them. Models store them, so they cannot change.
"""

import base64
from collections.abc import Sequence

import numpy as np

from ..core.example import Recording
from .copies import beyond_doubt

_DIGEST_BYTES, _NUM_PLANES = 8, 256
_HASH_BYTES = _DIGEST_BYTES + _NUM_PLANES // 8
_COMPARISONS_AT_ONCE = 1 << 22


def hashes_of(digests: Sequence[str], fingerprints: np.ndarray) -> np.ndarray:
    """One hash for each file, uint8 (files, 40)."""
    random = np.random.RandomState(0)  # Unlike `default_rng`, it is the same in every NumPy.
    planes = random.standard_normal((fingerprints.shape[1], _NUM_PLANES)).astype(np.float32)
    starts = b"".join(bytes.fromhex(digest)[:_DIGEST_BYTES] for digest in digests)
    exact = np.frombuffer(starts, np.uint8).reshape(-1, _DIGEST_BYTES)
    return np.hstack([exact, np.packbits(fingerprints @ planes > 0, axis=1)])


def recording_hashes(recordings: Sequence[Recording]) -> np.ndarray:
    """One hash for each, which only the very same file shares."""
    return hashes_of([each.digest for each in recordings], np.zeros((len(recordings), 1)))


def add_hashes(stored: str, hashes: np.ndarray) -> str:
    """The text for a model's description that holds both. It keeps no order, and so no labels."""
    both = np.unique(np.concatenate([_parse(stored), hashes]), axis=0)
    return base64.b64encode(both.tobytes()).decode()


def are_among(hashes: np.ndarray, stored: str, similarity: float) -> np.ndarray:
    """For each hash, whether its file is one of those in `stored` or a copy of one."""
    known = _parse(stored)
    digests = {row.tobytes() for row in known[:, :_DIGEST_BYTES]}
    found = np.array([row.tobytes() in digests for row in hashes[:, :_DIGEST_BYTES]], bool)
    # Two vectors lie on different sides of a random plane with the chance angle / pi.
    agreement = _NUM_PLANES * (1 - 2 * np.arccos(beyond_doubt(similarity)) / np.pi)
    known_sides, step = _sides(known), max(1, _COMPARISONS_AT_ONCE // max(1, len(known)))
    for start in range(0, len(hashes), step):
        part = slice(start, start + step)
        found[part] |= (_sides(hashes[part]) @ known_sides.T >= agreement).any(axis=1)
    return found


def _parse(stored: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(stored), np.uint8).reshape(-1, _HASH_BYTES)


def _sides(hashes: np.ndarray) -> np.ndarray:
    """1 or -1 for each plane, or zeros for a blank file, which resembles nothing."""
    bits = np.unpackbits(hashes[:, _DIGEST_BYTES:], axis=1)
    return (2 * bits.astype(np.float32) - 1) * bits.any(axis=1, keepdims=True)
