"""What `inspect` measured."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.errors import UnreadableFile
from ..core.example import Example, classes_of
from ..core.progress import counted
from ..kinds.picture.files import PictureInfo
from ..kinds.sound.files import SoundInfo
from . import checks
from .checks import Measurement
from .result import Block, Finding, Result, Table

_USUAL_RATES = (8000, 16000, 22050, 32000, 44100, 48000, 96000, 192000, 384000, 768000)


@dataclass(frozen=True, repr=False, eq=False)
class Inspection(Result):
    """The make-up of a data set, and its `findings`."""

    examples: Sequence[Example]
    measured: Sequence[Measurement]
    errors: Sequence[UnreadableFile]
    copies: Sequence[Sequence[Measurement]]

    @property
    def classes(self) -> dict[str, int]:
        """The number of readable files in each class."""
        return {name: len(members) for name, members in self.by_class.items()}

    @cached_property
    def by_class(self) -> dict[str, list[Measurement]]:
        members: dict[str, list[Measurement]] = {name: [] for name in classes_of(self.examples)}
        for measurement in self.measured:
            members[measurement.example.label].append(measurement)
        return members

    @property
    def duplicates(self) -> list[list[str]]:
        """Each set of exact or near copies."""
        return [[member.example.name for member in members] for members in self.copies]

    @property
    def unreadable(self) -> list[str]:
        return [error.name for error in self.errors]

    @cached_property
    def band(self) -> tuple[float, float] | None:
        """The frequencies that hold 99% of the energy in nine of ten clips of every class."""
        classes = [
            [m.band for m in members if m.band and not m.is_empty]
            for members in self.by_class.values()
        ]
        if not (edges := [np.array(bands).T for bands in classes if bands]):
            return None
        return (
            float(min(np.quantile(lows, 0.1) for lows, _ in edges)),
            float(max(np.quantile(highs, 0.9) for _, highs in edges)),
        )

    @property
    def suggested_rate(self) -> int | None:
        """The lowest usual rate that keeps `band`, and no higher than the files have."""
        if self.band is None:
            return None
        highest = max(m.info.sampling_rate for m in self.measured if isinstance(m.info, SoundInfo))
        return min([rate for rate in _USUAL_RATES if rate >= 2.1 * self.band[1]] + [highest])

    @cached_property
    def findings(self) -> list[Finding]:
        return [
            *checks.unreadable(self.errors),
            *checks.copies(self.copies),
            *checks.shortcuts(self.measured),
            *checks.faulty_signals(self.measured),
            *checks.class_sizes(self.classes),
        ]

    def blocks(self) -> list[Block]:
        kind, count = self.examples[0].kind, len(self.findings)
        verdict = f"{counted(count, 'finding')} below." if count else "Nothing looks wrong."
        blocks: list[Block] = [
            f"{len(self.examples)} {kind}s in {len(self.classes)} classes. {verdict}"
        ]
        if self.band:
            blocks.append(
                f"The energy lies between {self.band[0]:.0f} and {self.band[1]:.0f} Hz, so a "
                f"rate of {self.suggested_rate} Hz keeps it (--sampling-rate)."
            )
        summaries = self._summaries()
        names = list(dict.fromkeys(key for summary in summaries.values() for key in summary))
        rows = [
            (name, self.classes[name], *(_brief(summary.get(key, {})) for key in names))
            for name, summary in summaries.items()
        ]
        table = Table("Classes", ("Class", "Files", *map(str.capitalize, names)), rows)
        return [*blocks, *self.findings, table]

    def to_dict(self) -> dict[str, Any]:
        return {
            "classes": self.classes,
            "by_class": self._summaries(),
            "duplicates": self.duplicates,
            "unreadable": self.unreadable,
            "silent": [m.example.name for m in self.measured if m.is_empty],
            "clipped": [m.example.name for m in self.measured if m.is_clipped],
            "band": self.band and list(self.band),
            "suggested_rate": self.suggested_rate,
            "findings": [asdict(finding) for finding in self.findings],
        }

    def _summaries(self) -> dict[str, dict[str, dict[str, int]]]:
        """For each class and property, how many files have each value."""
        return {name: _tally(m.info for m in members) for name, members in self.by_class.items()}


def _tally(infos: Iterable[SoundInfo | PictureInfo]) -> dict[str, dict[str, int]]:
    counters: dict[str, Counter[str]] = {}
    for info in infos:
        for name, value in checks.properties(info).items():
            counters.setdefault(name, Counter())[value] += 1
    return {
        name: {value: counts[value] for value in sorted(counts, key=checks.by_number)}
        for name, counts in counters.items()
    }


def _brief(counts: dict[str, int]) -> str:
    values = list(counts)
    return f"{values[0]} to {values[-1]}" if len(values) > 2 else ", ".join(values)
