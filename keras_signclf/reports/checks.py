"""The faults that `inspect` looks for. Each check yields findings that say what to do."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.errors import UnreadableFile
from ..core.example import Example
from ..core.progress import counted
from ..kinds.picture.files import PictureInfo
from ..kinds.sound.files import SoundInfo
from .result import Finding

_MAX_EXAMPLES, _MIN_CLASS_SIZE = 5, 5
_SHORTCUT_GAP, _SHORTCUT_DEVIATIONS = 0.6, 4
_SHORTCUT_ADVICE = {
    "rate": "Training resamples all files to the lowest rate, but their origin may still show.",
    "length": "Cut all clips alike, unless the sounds themselves differ in length.",
    "size": "A camera or a crop may give the class away.",
    "channels": "A recorder or a camera may give the class away.",
    "format": "Compression may give the class away.",
}


@dataclass(frozen=True)
class Measurement:
    """One readable file. `is_empty` is a silent clip or a blank picture."""

    example: Example
    info: SoundInfo | PictureInfo
    digest: str
    is_empty: bool
    is_clipped: bool = False
    band: tuple[float, ...] | None = None


def properties(info: SoundInfo | PictureInfo) -> dict[str, str]:
    """What a file has that should say nothing about its class."""
    if isinstance(info, SoundInfo):
        own = {"rate": f"{info.sampling_rate} Hz", "length": f"{float(f'{info.duration:.2g}'):g} s"}
    else:
        own = {"size": f"{info.width}x{info.height}"}
    return own | {"channels": str(info.channels), "format": info.format}


def by_number(value: str) -> tuple[list[float], str]:
    return [float(number) for number in re.findall(r"[0-9]+\.?[0-9]*", value)], value


def unreadable(errors: Sequence[UnreadableFile]) -> Iterator[Finding]:
    if errors:
        advice = "Fix or remove them, or train with --skip-bad."
        message = f"{counted(len(errors), 'file')} cannot be read."
        yield Finding("unreadable", message, advice, [*map(str, errors)])


def copies(sets: Sequence[Sequence[Measurement]]) -> Iterator[Finding]:
    def report(kind: str, found: list[Sequence[Measurement]], what: str, advice: str) -> Finding:
        exact = sum(len({member.digest for member in members}) == 1 for members in found)
        message = f"{counted(len(found), 'set')} of copies {what}: "
        message += f"{exact} exact, {len(found) - exact} near."
        names = [" = ".join(m.example.name for m in members[:3]) for members in found]
        return Finding(kind, message, advice, names[:_MAX_EXAMPLES])

    def span(members: Sequence[Measurement], attribute: str) -> bool:
        return len({getattr(member.example, attribute) for member in members}) > 1

    if found := [members for members in sets if span(members, "label")]:
        advice = "A file can have only one class. Keep the right copy and delete the others."
        yield report("copies across classes", found, "in different classes", advice)
    if found := [members for members in sets if span(members, "part")]:
        advice = "They inflate the held-out score. Delete the copies on the training side."
        yield report("copies across splits", found, "on two sides of your split", advice)
    if found := [m for m in sets if not span(m, "label") and not span(m, "part")]:
        advice = "They add nothing, so you can delete them. Training keeps each set on one side."
        yield report("copies", found, "within one class", advice)


def shortcuts(measured: Sequence[Measurement]) -> Iterator[Finding]:
    """Finds the range of a property that most of a class has and few other files do."""
    if not measured:
        return
    classes, labels = np.unique([m.example.label for m in measured], return_inverse=True)
    described = [properties(measurement.info) for measurement in measured]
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
            advice = f"{_SHORTCUT_ADVICE[name]} Add files of these classes from other sources."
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


def faulty_signals(measured: Sequence[Measurement]) -> Iterator[Finding]:
    if empty := [m.example for m in measured if m.is_empty]:
        state = "silent" if empty[0].kind == "sound" else "blank"
        advice = "Remove them, unless they are a class of their own."
        names = [example.name for example in empty[:_MAX_EXAMPLES]]
        yield Finding(state, f"{counted(len(empty), f'{state} file')}.", advice, names)
    if clipped := [m.example for m in measured if m.is_clipped]:
        label, count = Counter(example.label for example in clipped).most_common(1)[0]
        message = f"{counted(len(clipped), 'clipped file')}, {count} of them in {label}."
        advice = "Record with less gain, unless the model will hear such distortion in use."
        yield Finding("clipped", message, advice, [e.name for e in clipped[:_MAX_EXAMPLES]])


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
