"""The start and the end of an annotated stretch, as tables give them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..core.errors import InputError

_UNIT = r"(?:time)?(?:in)?(s|sec|secs|second|seconds|ms|samples?)?"
_START = re.compile(rf"(?:start|begin|onset|offset|t0|tmin|from){_UNIT}")
_END = re.compile(rf"(?:end|stop|offset|t1|tmax|to){_UNIT}")
_DURATION = re.compile(rf"duration{_UNIT}")
_IN_FILE = "fileoffsets"  # Raven counts its other times through a whole sequence of files.
_SECONDS_IN_A_MINUTE = 60


class Span(NamedTuple):
    """`start` and `end` in seconds, and `where` they are written, such as "a.txt, line 3,"."""

    start: float
    end: float
    where: str


@dataclass(frozen=True)
class TimeColumns:
    """The positions of a table's times, and the seconds in their units."""

    start: int
    end: int
    units: tuple[float, float] = (1, 1)
    end_is_duration: bool = False
    in_file: int | None = None

    def read(self, cells: Sequence[Any], where: str) -> Span:
        """The stretch in one row."""
        start = _seconds(cells[self.start], "start", where) * self.units[0]
        end = _seconds(cells[self.end], "end", where) * self.units[1] + start * self.end_is_duration
        if end <= start:
            fault = "marks a point, not a stretch" if end == start else "ends before it starts"
            raise InputError(f"{where} {fault}. Give the sound's start and its end.")
        if self.in_file is None:
            return Span(start, end, where)
        offset = _seconds(cells[self.in_file], "offset", where)
        return Span(offset, offset + end - start, where)


def find_time_columns(names: list[str], where: str) -> TimeColumns | None:
    """The times among a header's plain `names`, if it has both."""

    def find(pattern: re.Pattern[str], taken: int | None = None) -> list[tuple[int, str]]:
        matches = ((at, pattern.fullmatch(name)) for at, name in enumerate(names) if at != taken)
        return [(at, match[1] or "s") for at, match in matches if match]

    # An "offset" is the end beside an "onset", and else the start. Seconds go before samples.
    def best(found: list[tuple[int, str]]) -> tuple[int, str]:
        return min(found, key=lambda f: (names[f[0]].startswith("offset"), f[1].startswith("sam")))

    if not (starts := find(_START)):
        return None
    start = best(starts)
    ends, durations = find(_END, start[0]), find(_DURATION)
    if not (ends or durations):
        return None
    end = best(ends or durations)
    if any(unit.startswith("sample") for _, unit in (start, end)):
        raise InputError(f"{where} counts its times in samples. Give them in seconds.")
    first, second = (1e-3 if unit == "ms" else 1 for _, unit in (start, end))
    in_file = names.index(_IN_FILE) if _IN_FILE in names else None
    return TimeColumns(start[0], end[0], (first, second), not ends, in_file)


def _seconds(cell: Any, what: str, where: str) -> float:
    """Such as 83.5 for "83.5", "83,5" or "1:23.5"."""
    try:
        parts = [float(part) for part in str(cell).replace(",", ".").split(":")]
    except ValueError:
        parts = [math.nan]
    if not all(0 <= part < math.inf for part in parts):
        raise InputError(f'{where} has the {what} "{cell or ""}". Write a number of seconds there.')
    return sum(part * _SECONDS_IN_A_MINUTE**power for power, part in enumerate(reversed(parts)))
