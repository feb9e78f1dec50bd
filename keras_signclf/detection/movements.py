"""Cutting a video into the stretches in which hands move."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ..core.hand import SIGHTING_SIZE, landmarks_of
from ..kinds.video.files import Frame
from ..kinds.video.key_frames import SKETCH_SIDE, change, sketch

_PAUSE_SECONDS, _GONE_SECONDS = 0.9, 0.45
_MIN_CHANGE, _MIN_POINTS = 4, 2  # Grey levels, and points of a sketch.
_SHARE_IN_A_CUT = 0.3
_AROUND_HAND = 0.3  # Of its size.
_SIGNS_IN_A_STRETCH, _MIN_SIGN_SECONDS = 1.5, 1


@dataclass(frozen=True, eq=False)
class Seen:
    """A `frame`, the rows of its `hands` if they are known, and what shows movement in it."""

    frame: Frame
    hands: np.ndarray | None
    sketch: np.ndarray
    near_hands: np.ndarray


def movements(
    sighted: Iterable[tuple[Frame, np.ndarray | None]], longest: float
) -> Iterator[list[Seen]]:
    """The frames of each movement, from the pose before it to the pose after it.

    A movement ends when the hands rest or leave, or at a cut. Hands that go on moving for well over
    the `longest` sign's seconds are parted where they moved least.

    Args:
        sighted: Each frame, with its hands' sightings, or None if they are not known.
        longest: The seconds that a sign lasts.
    """
    longest_stretch = _SIGNS_IN_A_STRETCH * max(longest, _MIN_SIGN_SECONDS)
    stretch: list[Seen] = []  # Its first frame is the last one at rest.
    moved: Seen | None = None  # The last frame that differed from those before it.
    has_moved = False
    for frame, sightings in sighted:
        seen = Seen(frame, sightings, sketch(frame.pixels), _near_hands(frame, sightings))
        is_gone = bool(stretch) and frame.time - stretch[-1].frame.time > _GONE_SECONDS
        if not seen.near_hands.any() and not is_gone:
            continue
        if not stretch or not seen.near_hands.any() or _is_cut(stretch[-1], seen):
            if moved and has_moved:
                yield _until(stretch, moved)
            stretch, moved, has_moved = [seen] if seen.near_hands.any() else [], seen, False
            continue
        stretch.append(seen)
        if moved is None or _differs(moved, seen):
            moved, has_moved = seen, True
        elif has_moved and frame.time - moved.frame.time > _PAUSE_SECONDS:
            yield _until(stretch, moved)
            has_moved = False
        if not has_moved:
            stretch = [seen]
        elif moved.frame.time - stretch[0].frame.time > longest_stretch:
            lull = _lull(stretch)
            yield _until(stretch, stretch[lull])
            stretch = stretch[lull:]
    if moved and has_moved:
        yield _until(stretch, moved)


def _near_hands(frame: Frame, sightings: np.ndarray | None) -> np.ndarray:
    """Which points of the frame's sketch lie at a hand. If that is not known, all may."""
    side = SKETCH_SIDE
    is_near = np.full((side, side), sightings is None)
    size = np.array(frame.pixels.shape[1::-1])
    for points in () if sightings is None else landmarks_of(sightings[:, :SIGHTING_SIZE]):
        low, high = points.min(axis=0), points.max(axis=0)
        margin = _AROUND_HAND * (high - low).max()
        corners = ((np.array([low - margin, high + margin]) - 0.5) * size.max() / size + 0.5) * side
        (left, top), (right, bottom) = corners.clip(0, side - 1).astype(int)
        is_near[top : bottom + 1, left : right + 1] = True
    return is_near


def _changed(before: Seen, after: Seen) -> np.ndarray:
    return change(before.sketch, after.sketch) > _MIN_CHANGE


def _differs(before: Seen, after: Seen) -> bool:
    return _changed(before, after)[before.near_hands | after.near_hands].sum() >= _MIN_POINTS


def _is_cut(before: Seen, after: Seen) -> bool:
    elsewhere = _changed(before, after) & ~(before.near_hands | after.near_hands)
    return bool(elsewhere.mean() > _SHARE_IN_A_CUT)


def _lull(stretch: list[Seen]) -> int:
    """The frame in the middle of a stretch that differs least from the one before."""
    numbers = range(max(1, len(stretch) // 3), len(stretch))
    return min(numbers, key=lambda n: _changed(stretch[n - 1], stretch[n]).sum())


def _until(stretch: list[Seen], last: Seen) -> list[Seen]:
    return [seen for seen in stretch if seen.frame.time <= last.frame.time]
