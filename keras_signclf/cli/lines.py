"""Predictions and events as lines of text, written as they come."""

import csv
import io
import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..kinds.sound.files import sound_duration
from ..runtimes.loading import resolve

_RAVEN_COLUMNS = (
    "Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Low Freq (Hz)",
    "High Freq (Hz)", "Begin Path", "File Offset (s)", "Annotation", "Confidence",
)  # fmt: skip


def prediction_lines(predictions: Iterable[Any], style: str) -> Iterable[str]:
    if style == "csv":
        yield csv_line("path", "label", "confidence", "note")
    for answer in predictions:
        confidence = "" if answer.confidence is None else round(answer.confidence, 4)
        if style == "json":
            yield json.dumps(answer.to_dict())
        elif style == "csv":
            yield csv_line(answer.path, answer.label or "", confidence, answer.reason or "")
        elif answer.reason:
            yield f"{_one_line(answer.path)}\tno answer ({answer.reason})"
        else:
            yield f"{_one_line(answer.path)}\t{_one_line(answer.label)}\t{answer.confidence:.1%}"


def event_lines(events: Iterable[Any], style: str, names_files: bool) -> Iterable[str]:
    if style == "csv":
        yield csv_line("start", "end", "label", "confidence", "path")
    elif style == "table":
        yield f"{'start':>9} {'end':>9}  confidence  label" + ("  file" if names_files else "")
    for event in events:
        label = _one_line(event.label)
        if style == "json":
            yield json.dumps(event.to_dict())
        elif style == "csv":
            yield csv_line(
                event.start, event.end, event.label, round(event.confidence, 4), event.path or ""
            )
        elif style == "audacity":
            yield f"{event.start:.3f}\t{event.end:.3f}\t{label}"
        else:
            path = f"  {_one_line(event.path or '')}" if names_files else ""
            yield f"{event.start:9.2f} {event.end:9.2f}  {event.confidence:10.1%}  {label}{path}"


def raven_lines(events: Iterable[Any], model: Any) -> Iterable[str]:
    """A selection table. Raven counts its times through all the files that the table names."""
    highest = resolve(model)[1].input.sizes.get("sampling_rate", 0) / 2
    if not highest:
        raise InputError("Raven's tables are for sounds. Use --csv.")
    yield "\t".join(_RAVEN_COLUMNS)
    path, elapsed = None, 0.0
    for number, event in enumerate(events, 1):
        if path and path != event.path and os.path.isfile(path):
            elapsed += sound_duration(Path(path))
        path = event.path
        times = (f"{elapsed + event.start:.4f}", f"{elapsed + event.end:.4f}")
        place = (_as_text(_one_line(os.path.abspath(path) if path else "")), event.start)
        answer = (_as_text(_one_line(event.label)), round(event.confidence, 4))
        yield "\t".join(map(str, (number, "Spectrogram 1", 1, *times, 0, highest, *place, *answer)))


def window_lines(windows: Iterable[Any], class_names: Sequence[str]) -> Iterable[str]:
    yield csv_line("path", "start", "end", "confidence", *class_names)
    for window in windows:
        scores = (round(score, 4) for score in (window.confidence, *window.scores.values()))
        yield csv_line(window.path or "", window.start, window.end, *scores)


def csv_line(*cells: object) -> str:
    """One row, in which text stays text."""
    safe = [_as_text(cell) if isinstance(cell, str) else cell for cell in cells]
    # Quoted text stays one cell in a spreadsheet that splits at semicolons, too.
    has_separator = {";", "\t"} & set("".join(map(str, safe)))
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC if has_separator else csv.QUOTE_MINIMAL).writerow(
        safe
    )
    return text.getvalue().removesuffix("\r\n")


def _as_text(cell: str) -> str:
    """What a spreadsheet would take for a formula gets a leading apostrophe."""
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@")) else cell


def _one_line(text: str) -> str:
    """Spells out tabs, line ends and terminal codes."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
