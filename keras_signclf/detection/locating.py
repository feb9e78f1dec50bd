"""Finding the start and the end of a sound that the model has heard in some windows."""

import numpy as np

from ..kinds.sound.levels import band_power, frame_sizes, runs_of
from .windows import Window

_FLOOR_SHARE, _FLOOR_DEPTH = 0.2, 1e-4
_USUAL_SHARE, _ABOVE_USUAL_DB = 0.8, 3
_DEPTH_DB = (10, 25)  # How far under its peak a sound ends, in noise and in quiet.
_AS_LOUD_DB = 4
_STANDS_OUT_DB, _QUIET_SHARE = 8, 0.3
_MIN_DRONE_FRAMES = 9


class Levels:
    """How far each frame of a window and its past rises above the background, in decibels.

    Each band is measured against its own floor, so that rumble does not hide a high call.
    All positions are numbers of samples in the stream.
    """

    def __init__(self, window: Window, rate: int, floor: np.ndarray | None = None) -> None:
        size, self._step = frame_sizes(rate)
        self._origin, self._limits = (
            window.first_known + size // 2,
            (window.first_known, window.end),
        )
        power = band_power(window.with_past - window.with_past.mean(), rate)
        if floor is None:
            floor = np.quantile(power, _FLOOR_SHARE, axis=0) + _FLOOR_DEPTH * power.max() + 1e-20
        self.floor = floor
        self._decibels = 10 * np.log10((power / floor).mean(axis=1) + 1e-9)

    def peak(self, start: int, end: int) -> float:
        return float(self._decibels[self._frames(start, end)].max())

    def usual(self, end: int) -> float:
        """The level that most frames before `end` stay under."""
        before = self._decibels[: self._frame(end)]
        return float(np.quantile(before, _USUAL_SHARE)) if len(before) else -np.inf

    def cut_for(self, start: int, end: int, background_end: int) -> float:
        """The level above which the sound between `start` and `end` counts as going on."""
        lowest, highest = self.peak(start, end) - np.array(_DEPTH_DB[::-1])
        return float(np.clip(self.usual(background_end) + _ABOVE_USUAL_DB, lowest, highest))

    def sound_at(
        self, start: int, end: int, *, earliest: int, cut: float, pause: int, longest: int | None
    ) -> tuple[int, int]:
        """The first sound between `start` and `end` that is about as loud as any there.

        It may reach beyond them, back to `earliest`, and across pauses of up to `pause`.
        """
        inside = self._frames(start, end)
        levels = self._decibels[inside]
        anchor = inside.start + int((levels >= levels.max() - _AS_LOUD_DB).argmax())
        is_loud = self._decibels > cut
        is_loud[: self._frame(earliest)], is_loud[anchor] = False, True
        first, last = next(r for r in runs_of(is_loud, pause // self._step) if r[1] > anchor)
        if longest is not None and last - first > (size := max(1, longest // self._step)):
            first, last = max(first, anchor - size + 1), min(last, anchor + size)
            sums = np.convolve(10 ** (self._decibels[first:last] / 20), np.ones(size), "valid")
            first += int(sums.argmax())
            last = first + size
        return max(earliest, self._edge(first)), self._edge(last)

    def end_of_sound(self, position: int, cut: float, pause: int) -> int:
        """How far a sound that has reached `position` goes on above `cut`, across pauses."""
        first = self._frame(position)
        is_loud = np.concatenate([[True], self._decibels[first:] > cut])
        num_frames = runs_of(is_loud, pause // self._step)[0][1] - 1
        return max(position, self._edge(first + num_frames)) if num_frames else position

    def stands_out(self, start: int, end: int) -> bool:
        """Whether something between the two is clearly louder than the quieter frames."""
        return self.peak(start, end) > np.quantile(self._decibels, _QUIET_SHARE) + _STANDS_OUT_DB

    def is_part_of_a_drone(self, start: int, end: int, dip: float) -> bool:
        """Whether it is just as loud, with no `dip` in decibels, for as long before or after."""
        inside = self._frames(start, end)
        size = max(inside.stop - inside.start, _MIN_DRONE_FRAMES)
        # Mains hum is so low that its level swings from one frame to the next.
        decibels = (self._decibels + np.append(self._decibels[1:], self._decibels[-1])) / 2
        sides = decibels[: inside.start][-size:], decibels[inside.stop :][:size]
        level = np.median(decibels[inside])
        return any(
            np.median(side) > level - _AS_LOUD_DB and side.min() > level - dip
            for side in sides
            if len(side) >= _MIN_DRONE_FRAMES
        )

    def _frame(self, position: int) -> int:
        return int(np.clip(round((position - self._origin) / self._step), 0, len(self._decibels)))

    def _frames(self, start: int, end: int) -> slice:
        first = min(self._frame(start), len(self._decibels) - 1)
        return slice(first, max(first + 1, self._frame(end)))

    def _edge(self, frame: int) -> int:
        if 0 < frame < len(self._decibels):
            return self._origin + frame * self._step - self._step // 2
        return self._limits[frame > 0]
