"""The faults that `inspect` looks for. Each check yields findings that say what to do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.errors import UnreadableFile
from ..core.example import Example
from ..core.progress import counted
from ..kinds.kind import Measurement
from .blocks import Finding

_MAX_EXAMPLES, _MIN_CLASS_SIZE = 5, 5
_SHORTCUT_GAP, _SHORTCUT_DEVIATIONS = 0.6, 4
_MAX_NAMES_IN_A_SET = 3
_COPIES = {
    "repeated rows": (
        "rows that name the same file",
        "List each file once, with one label. The files themselves are needed.",
    ),
    "copies across classes": (
        "copies in different classes",
        "A file can have only one class. Compare them, and keep only the right one.",
    ),
    "copies across splits": (
        "copies on two sides of your split",
        "They inflate the held-out score. Keep each set on one side only.",
    ),
    "copies": (
        "copies within one class",
        "They add little, and do no harm: training keeps each set on one side.",
    ),
}
_SHORTCUT_ADVICE = {
    "rate": "Training resamples all files to the lowest rate, but their origin may still show.",
    "length": "Cut all clips alike, unless the sounds themselves differ in length.",
    "size": "A camera or a crop may give the class away.",
    "channels": "A recorder or a camera may give the class away.",
    "format": "Compression may give the class away.",
}


@dataclass(frozen=True)
class Measured:
    """One readable example, its measurement and its SHA-256."""

    example: Example
    measurement: Measurement
    digest: str


def by_number(value: str) -> tuple[list[float], str]:
    return [float(number) for number in re.findall(r"[0-9]+\.?[0-9]*", value)], value


def unreadable(errors: Sequence[UnreadableFile]) -> Iterator[Finding]:
    if errors:
        advice = "Fix or remove them, or train with --skip-bad."
        message = f"{counted(len(errors), 'file')} cannot be read."
        yield Finding("unreadable", message, advice, [*map(str, errors)])


def copies(sets: Sequence[Sequence[Measured]]) -> Iterator[Finding]:
    by_kind = defaultdict(list)
    for members in sets:
        by_kind[_kind_of_copies([member.example for member in members])].append(members)
    for kind, (what, advice) in _COPIES.items():
        if found := by_kind[kind]:
            exact = sum(len({member.digest for member in members}) == 1 for members in found)
            message = (
                f"{counted(len(found), 'set')} of {what}: {exact} exact, {len(found) - exact} near."
            )
            names = [" = ".join(_telling_names(members)) for members in found]
            yield Finding(kind, message, advice, names[:_MAX_EXAMPLES])


def _telling_names(members: Sequence[Measured]) -> list[str]:
    """A few of a set's files, and first one from each of its classes and sides."""
    firsts = {(m.example.label, m.example.part): m.example.name for m in reversed(members)}
    others = [m.example.name for m in members if m.example.name not in firsts.values()]
    return [*sorted(firsts.values()), *others][:_MAX_NAMES_IN_A_SET]


def _kind_of_copies(examples: Sequence[Example]) -> str:
    if len({example.name for example in examples}) < len(examples):
        return "repeated rows"
    if len({example.label for example in examples}) > 1:
        return "copies across classes"
    sides = {example.part or "train" for example in examples}
    return "copies across splits" if len(sides) > 1 else "copies"


def shortcuts(measured: Sequence[Measured]) -> Iterator[Finding]:
    """Finds the range of a property that most of a class has and few other files do."""
    if not measured:
        return
    classes, labels = np.unique([m.example.label for m in measured], return_inverse=True)
    described = [member.measurement.properties for member in measured]
    for name in described[0]:
        values = sorted({row[name] for row in described}, key=by_number)
        position = {value: number for number, value in enumerate(values)}
        counts = np.zeros((len(classes), len(values)))
        np.add.at(counts, (labels, np.array([position[row[name]] for row in described])), 1)
        lines = [
            f"{label}: {text}"
            for label, own in zip(classes, counts, strict=True)
            if (text := _telling_range(own, counts.sum(axis=0) - own, values))
        ]
        if lines:
            advice = "Add files of these classes from other sources."
            advice = f"{_SHORTCUT_ADVICE[name]} {advice}" if name in _SHORTCUT_ADVICE else advice
            yield Finding("shortcut", f"Shortcut: the {name} predicts the class.", advice, lines)


def _telling_range(own: np.ndarray, others: np.ndarray, values: list[str]) -> str | None:
    if not others.sum():
        return None
    # The best run of neighbouring values spans the extremes of the running difference.
    gaps = np.concatenate([[0], np.cumsum(own / own.sum() - others / others.sum())])
    end = int((gaps - np.minimum.accumulate(gaps)).argmax())
    start = int(gaps[: end + 1].argmin())
    by_chance = _SHORTCUT_DEVIATIONS * 0.5 * np.sqrt(1 / own.sum() + 1 / others.sum())
    if gaps[end] - gaps[start] < max(_SHORTCUT_GAP, by_chance):
        return None
    span = values[start] if end == start + 1 else f"{values[start]} to {values[end - 1]}"
    inside, outside = (counts[start:end].sum() / counts.sum() for counts in (own, others))
    return f"{inside:.0%} of its files have {span}, and {outside:.0%} of the others"


def faulty_files(measured: Sequence[Measured]) -> Iterator[Finding]:
    by_fault = defaultdict(list)
    for member in measured:
        for fault in member.measurement.faults:
            by_fault[fault].append(member.example)
    for fault, examples in by_fault.items():
        label, count = Counter(example.label for example in examples).most_common(1)[0]
        message = f"{counted(len(examples), f'{fault.name} file')}, {count} of them in {label}."
        names = [example.name for example in examples[:_MAX_EXAMPLES]]
        yield Finding(fault.name, message, fault.advice, names)


def class_sizes(counts: dict[str, int]) -> Iterator[Finding]:
    if len(counts) < 2:
        yield Finding("one class", "There is only one class.", "Add at least one more.")
    if small := [f"{name}: {n}" for name, n in counts.items() if n < _MIN_CLASS_SIZE]:
        message = f"{counted(len(small), 'class')} with fewer than {_MIN_CLASS_SIZE} files."
        yield Finding("small classes", message, "Add files to them.", small)
    elif max(counts.values()) >= 3 * min(counts.values()):
        message = f"Classes range from {min(counts.values())} to {max(counts.values())} files."
        advice = "Training weighs them alike. Judge the model by its balanced accuracy."
        yield Finding("unequal classes", message, advice)
