"""Seeded synthetic videos of drawn hands."""

import numpy as np

from ..picture.synthetic import synthetic_hand

MOTION_CLASSES = ("open", "close", "rise")
_POSES = {"open": ("fist", "five"), "close": ("five", "fist"), "rise": ("two", "two")}


def synthetic_motion(
    name: str, random: np.random.Generator, size: int = 96, num_frames: int = 8
) -> np.ndarray:
    """A hand that opens, closes or rises, uint8 (num_frames, 1.5 * size, size, 3)."""
    seed, room = random.integers(2**31), size // 2
    poses = [synthetic_hand(pose, np.random.default_rng(seed), size) for pose in _POSES[name]]
    tops = np.linspace(room, 0 if name == "rise" else 0.8 * room, num_frames).astype(int)
    return np.stack(
        [
            np.pad(poses[2 * number // num_frames], [(top, room - top), (0, 0), (0, 0)], "edge")
            for number, top in enumerate(tops)
        ]
    )
