"""What `inspect` measured."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np

from ..core.errors import UnreadableFile
from ..core.example import Example, classes_of
from ..core.progress import counted
from ..kinds import KINDS
from ..kinds.sound.sizing import usual_rate
from . import checks
from .blocks import Block, Finding, Table
from .checks import Measured
from .pages import Page, cards_for
from .result import Result

_USUAL_RATES = (8000, 16000, 22050, 32000, 44100, 48000, 96000, 192000, 384000, 768000)
_RATE_OVER_BAND = 2.1  # Twice the top of the band, and room for the resampler's roll-off.
_SHARE_OF_ODD_CLIPS = 0.1
_NUM_SETS_SHOWN = 6


@dataclass(frozen=True, repr=False, eq=False)
class Inspection(Result):
    """The make-up of a data set, and its `findings`.

    Attributes:
        examples: All that were found.
        measured: The readable ones, with their measurements.
        errors: Those of the others.
        copies: Each set of exact or near copies.
    """

    examples: Sequence[Example]
    measured: Sequence[Measured]
    errors: Sequence[UnreadableFile]
    copies: Sequence[Sequence[Measured]]

    @property
    def classes(self) -> dict[str, int]:
        """The number of readable files in each class."""
        return {name: len(members) for name, members in self._by_class.items()}

    @property
    def duplicates(self) -> list[list[str]]:
        """The names of the files in each set of exact or near copies."""
        return [[member.example.name for member in members] for members in self.copies]

    @property
    def unreadable(self) -> list[str]:
        """The names of the files that cannot be read."""
        return [error.name for error in self.errors]

    @cached_property
    def band(self) -> tuple[float, float] | None:
        """The frequencies that hold 99% of the energy in nine of ten clips of every class."""
        lows, highs = [], []
        for members in self._by_class.values():
            if bands := [m.measurement.band for m in members if m.measurement.band]:
                lows.append(np.quantile([low for low, _ in bands], _SHARE_OF_ODD_CLIPS))
                highs.append(np.quantile([high for _, high in bands], 1 - _SHARE_OF_ODD_CLIPS))
        return (float(min(lows)), float(max(highs))) if lows else None

    @property
    def suggested_rate(self) -> int | None:
        """The lowest usual rate that keeps `band`, and no higher than the files have."""
        if self.band is None:
            return None
        own = usual_rate([member.measurement.sampling_rate or 0 for member in self.measured])
        enough = [rate for rate in _USUAL_RATES if rate >= _RATE_OVER_BAND * self.band[1]]
        return min([*enough, own])

    @cached_property
    def findings(self) -> list[Finding]:
        """What is wrong, each with a `kind`, a `message`, `advice` and some `examples`."""
        return [
            *checks.unreadable(self.errors),
            *checks.copies(self.copies),
            *checks.shortcuts(self.measured),
            *checks.faulty_files(self.measured),
            *checks.class_sizes(self.classes),
        ]

    def blocks(self) -> list[Block]:
        files = counted(len(self.examples), self.examples[0].kind)
        count = len(self.findings)
        verdict = f"{counted(count, 'finding')} below." if count else "Nothing looks wrong."
        blocks: list[Block] = [f"{files} in {counted(len(self.classes), 'class')}. {verdict}"]
        if self.band:
            share = (
                "it" if (self.suggested_rate or 0) >= 2 * self.band[1] else "what all files have"
            )
            blocks.append(
                f"The energy lies between {self.band[0]:.0f} and {self.band[1]:.0f} Hz, and a "
                f"rate of {self.suggested_rate} Hz keeps {share} (--sampling-rate)."
            )
        summaries, sizes = self._summaries(), self.classes
        names = list(dict.fromkeys(key for summary in summaries.values() for key in summary))
        rows = [
            (name, sizes[name], *(_brief(summary.get(key, {})) for key in names))
            for name, summary in summaries.items()
        ]
        table = Table("Classes", ("Class", "Files", *map(str.capitalize, names)), rows)
        return [*blocks, *self.findings, table]

    def page(self) -> Page:
        page = Page("Inspection", [self._without_root(block) for block in self.blocks()])
        if not self.measured:
            return page
        by_class = {
            name: [member.example for member in members]
            for name, members in self._by_class.items()
            if members
        }
        sources = {name: [e.source for e in examples] for name, examples in by_class.items()}
        page.figures = KINDS[self.examples[0].kind].figures(sources, self.suggested_rate)
        firsts = [(examples[0], name) for name, examples in by_class.items()]
        # A figure can show pictures, but not play clips.
        if playable := [card for card in cards_for(firsts, self.suggested_rate) if card.clips]:
            page.galleries["One clip of each class"] = playable
        if copies := cards_for(self._worst_copies(), self.suggested_rate):
            page.galleries["Some of the copies"] = copies
        return page

    def to_dict(self) -> dict[str, Any]:
        return {
            "classes": self.classes,
            "by_class": self._summaries(),
            "duplicates": self.duplicates,
            "unreadable": self.unreadable,
            "silent": self._with_fault("silent", "blank"),
            "clipped": self._with_fault("clipped"),
            "damaged": self._with_fault("damaged"),
            "band": self.band and list(self.band),
            "suggested_rate": self.suggested_rate,
            "findings": [asdict(finding) for finding in self.findings],
        }

    @cached_property
    def _by_class(self) -> dict[str, list[Measured]]:
        members: dict[str, list[Measured]] = {name: [] for name in classes_of(self.examples)}
        for member in self.measured:
            members[member.example.label].append(member)
        return members

    def _with_fault(self, *names: str) -> list[str]:
        return [
            member.example.name
            for member in self.measured
            if any(fault.name in names for fault in member.measurement.faults)
        ]

    def _summaries(self) -> dict[str, dict[str, dict[str, int]]]:
        """For each class and property, how many files have each value."""
        return {name: _tally(members) for name, members in self._by_class.items()}

    def _worst_copies(self) -> list[tuple[Example, str]]:
        def spread(members: Sequence[Measured]) -> int:
            return len({(member.example.label, member.example.part) for member in members})

        worst = sorted(self.copies, key=spread, reverse=True)[:_NUM_SETS_SHOWN]
        return [
            (member.example, f"Set {number}: {member.example.label}")
            for number, members in enumerate(worst, 1)
            for member in members[:2]
        ]

    def _without_root(self, block: Block) -> Block:
        """A page gets passed on, and its reader needs no path into the writer's home folder."""
        if not isinstance(block, Finding) or len(self._root) <= 2:
            return block
        return replace(block, examples=[text.replace(self._root, "") for text in block.examples])

    @cached_property
    def _root(self) -> str:
        folders = [set(PurePath(example.name).parents) for example in self.examples]
        return max(map(str, set.intersection(*folders)), key=len, default="") + os.sep


def _tally(members: Iterable[Measured]) -> dict[str, dict[str, int]]:
    counters: dict[str, Counter[str]] = defaultdict(Counter)
    for member in members:
        for name, value in member.measurement.properties.items():
            counters[name][value] += 1
    return {
        name: {value: counts[value] for value in sorted(counts, key=checks.by_number)}
        for name, counts in counters.items()
    }


def _brief(counts: dict[str, int]) -> str:
    values = list(counts)
    return f"{values[0]} to {values[-1]}" if len(values) > 2 else ", ".join(values)
