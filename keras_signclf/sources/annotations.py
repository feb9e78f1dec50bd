"""From annotated rows to examples: the events, and the time between them as background."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.errors import InputError, UnreadableFile
from ..core.example import (
    BACKGROUND,
    Annotation,
    Example,
    Recording,
    Stretch,
    digest_of,
    short_name,
)
from ..core.parallel import read_all
from ..core.progress import itemized
from ..kinds import KINDS
from .times import Span

_OVERRUN_SECONDS = 0.1  # Decoders disagree by this much on where a compressed file ends.
_MAX_GAP_SECONDS = 60


def annotated_examples(files: Sequence[Example], spans: Sequence[Span | None]) -> list[Example]:
    """Cuts each of `files` to its span. One with none only says that its recording is there."""
    by_source = defaultdict(list)
    for example, span in zip(files, spans, strict=True):
        by_source[example.source].append((example, span))

    def read(rows: list[tuple[Example, Span | None]]) -> list[Example]:
        first = rows[0][0]
        if len({(example.group, example.part) for example, _ in rows}) > 1:
            raise InputError(f"{first.name} is in two groups or splits. Keep a recording in one.")
        duration = KINDS[first.kind].duration(first.source)
        # Raven lists a selection once for each of its views.
        events = {_annotation(span, e.label, first.name, duration) for e, span in rows if span}
        in_time = sorted(events, key=lambda event: (event.start, event.end, event.label))
        recording = Recording(first.source, duration, digest_of(first.source), tuple(in_time))
        stretches = sorted([*in_time, *_gaps(recording)], key=lambda event: event.start)
        return [
            replace(first, source=Stretch(recording, each.start, each.end), label=each.label)
            for each in stretches
        ]

    results = list(read_all(read, by_source.values()))
    if errors := [result for result in results if isinstance(result, UnreadableFile)]:
        raise InputError(f"Cannot read these recordings:\n{itemized(errors)}")
    return _grouped([own for own in results if isinstance(own, list)])


def are_annotated(examples: Sequence[Example]) -> bool:
    """Whether these stand for whole recordings, and not for clips or a model's windows."""
    return isinstance(examples[0].source, Stretch) and not examples[0].source.is_window


def recordings_of(examples: Sequence[Example]) -> list[Recording]:
    """The recordings that the examples are stretches of."""
    sources = (example.source for example in examples)
    return list(dict.fromkeys(each.recording for each in sources if isinstance(each, Stretch)))


def num_files(examples: Sequence[Example]) -> int:
    """A recording counts once, however many stretches it has."""
    return len(recordings_of(examples)) if are_annotated(examples) else len(examples)


def _annotation(span: Span, label: str, name: str, duration: float) -> Annotation:
    if span.end > duration + _OVERRUN_SECONDS or span.start >= duration:
        raise InputError(
            f"{span.where} runs to {span.end:g} s, but {name} ends at {duration:.2f} s. Give the "
            "times in seconds from the start of that file."
        )
    return Annotation(span.start, min(span.end, duration), label)


def _gaps(recording: Recording) -> Iterator[Annotation]:
    reached = 0.0
    for event in (*recording.annotations, Annotation(recording.duration, recording.duration, "")):
        while reached < event.start:
            end = min(event.start, reached + _MAX_GAP_SECONDS)
            yield Annotation(reached, end, BACKGROUND)
            reached = end
        reached = max(reached, event.end)


def _grouped(by_recording: list[list[Example]]) -> list[Example]:
    """A recording is a group, unless a class occurs in no other and so could not be held out."""
    holders = defaultdict(set)
    for number, own in enumerate(by_recording):
        for example in own:
            if example.part != "test":
                holders[example.label].add(number)
    sole = {number for numbers in holders.values() if len(numbers) == 1 for number in numbers}
    examples = []
    for number, own in enumerate(by_recording):
        (recording,) = recordings_of(own)
        group = own[0].group or (None if number in sole else short_name(recording.source))
        examples += [replace(example, group=group) for example in own]
    return examples
