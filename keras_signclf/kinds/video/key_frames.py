"""Choosing the few frames of a clip that show its movement."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

SKETCH_SIDE = 48
_NOISE_LEVELS = 6  # Of 255. A camera's noise and a codec's stay under this in a sketch.
_BLANK_CONTRAST = 8
_FAINTEST_STEP = 1e-3
_CUT_OVER_USUAL, _FIDGET_UNDER_USUAL = 2, 0.15


def sketch(pixels: np.ndarray) -> np.ndarray:
    """A small grey copy of a frame, to see movement in."""
    small = Image.fromarray(pixels).resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BOX)
    return np.asarray(small.convert("L"), np.float32)


def change(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How many grey levels each point of a sketch has changed by, beyond noise."""
    return np.maximum(np.abs(after - before) - _NOISE_LEVELS, 0)


def key_frames(sketches: Sequence[np.ndarray], count: int) -> np.ndarray:
    """The numbers of `count` frames that are equal amounts of movement apart.

    They are the same at any pace, and idle time takes none of them. Blank frames are passed over.
    """
    usable = np.flatnonzero([np.ptp(each) > _BLANK_CONTRAST for each in sketches])
    if len(usable) < 2:
        return np.full(count, usable[0] if len(usable) else 0)
    stacked = np.stack([sketches[number] for number in usable.tolist()])
    steps = np.sqrt(change(stacked[:-1], stacked[1:]).mean(axis=(1, 2)))
    # Half of the movement is in steps below the usual. Fidgeting is none, and a cut is one step.
    ordered = np.sort(steps)
    usual = ordered[np.searchsorted(ordered.cumsum(), 0.5 * ordered.sum())]
    steps = np.minimum(steps, _CUT_OVER_USUAL * usual) * (steps > _FIDGET_UNDER_USUAL * usual)
    travelled = np.concatenate([[0], np.cumsum(steps + _FAINTEST_STEP)])
    wanted = np.linspace(0, travelled[-1], count)
    return usable[np.abs(travelled[:, None] - wanted).argmin(axis=0)]
