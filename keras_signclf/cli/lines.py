"""Predictions and events as lines of text, written as they come."""

import csv
import io
import json
from collections.abc import Iterable
from typing import Any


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


def event_lines(events: Iterable[Any], style: str) -> Iterable[str]:
    if style == "csv":
        yield csv_line("start", "end", "label", "confidence")
    elif style == "table":
        yield f"{'start':>9} {'end':>9}  confidence  label"
    for event in events:
        label = _one_line(event.label)
        if style == "json":
            yield json.dumps(event.to_dict())
        elif style == "csv":
            yield csv_line(event.start, event.end, event.label, round(event.confidence, 4))
        elif style == "audacity":
            yield f"{event.start:.3f}\t{event.end:.3f}\t{label}"
        else:
            yield f"{event.start:9.2f} {event.end:9.2f}  {event.confidence:10.1%}  {label}"


def csv_line(*cells: object) -> str:
    """One row. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    safe = [
        f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
        for cell in cells
    ]
    # Quoted text stays one cell in a spreadsheet that splits at semicolons, too.
    has_separator = {";", "\t"} & set("".join(map(str, safe)))
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC if has_separator else csv.QUOTE_MINIMAL).writerow(
        safe
    )
    return text.getvalue().removesuffix("\r\n")


def _one_line(text: str) -> str:
    """Spells out tabs, line ends and terminal codes."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
