"""Audacity's label files and Raven's selection tables, which lie beside their recordings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from ..core import progress
from ..core.errors import InputError
from ..core.example import BACKGROUND, Source, clean_label, is_background, open_file
from ..kinds import KINDS, kinds_named
from .listing import ListedFile, holds_files
from .parts import take_out_parts
from .rows import Row
from .tables import plain_names, refuse_case_variants, text_lines
from .times import Span, TimeColumns, find_time_columns

# Such as "night.txt", "night_labels.txt" or "night.Table.1.selections.txt" for "night.wav".
_ENDING = re.compile(r"([._ -](labels?|table\.\d+|selections?))*\.(txt|tsv)$")
_AUDACITY_ROW = re.compile(r"\s*-?[\d.,]+\s+-?[\d.,]+(\s|$)")
_RAVEN_LABELS = (
    "annotation",
    "label",
    "class",
    "species",
    "commonname",
    "calltype",
    "type",
    "tags",
)
_BYTES_LOOKED_AT = 4096
_MIN_SHARE_ANNOTATED = 0.5


def read_annotated(
    path: Path, files: list[ListedFile], known_classes: Collection[str]
) -> list[Row]:
    """The rows of a folder of annotated recordings, or of one. Nothing if `path` is neither."""
    files = files if holds_files(path) else _files_beside(path)
    sidecars: dict[tuple[tuple[str, ...], str], list[Source]] = defaultdict(list)
    for file in files:
        stem, count = _ENDING.subn("", _comparable(file.place[-1]))
        if count:
            sidecars[file.place[:-1], stem].append(file.source)
    if not sidecars:
        return []
    recordings = {
        file: [
            source
            for name in dict.fromkeys([_comparable(file.place[-1]), _comparable(_stem(file))])
            for source in sidecars[file.place[:-1], name]
        ]
        for file in files
        if any("duration" in KINDS[kind].size_options for kind in kinds_named(file.source.name))
    }
    if not _are_annotated(recordings):
        return []
    places = take_out_parts([file.place[:-1] for file in recordings], known_classes, True)
    rows, unlabelled = [], []
    for (file, own), (folders, part) in zip(recordings.items(), places, strict=True):
        if own or any(map(is_background, folders)):
            rows.append(Row(file.source, BACKGROUND, None, part))
            events = [event for sidecar in own for event in _read_sidecar(sidecar)]
            rows += [Row(file.source, label, None, part, span) for span, label in events]
        else:
            unlabelled.append(file.source)
    if unlabelled:
        progress.note(
            f"Left out {progress.counted(len(unlabelled), 'recording')} with no label file, such "
            f"as {unlabelled[0]}. Give one that holds no events an empty label file."
        )
    refuse_case_variants("labels", {row.label for row in rows if row.span}, str(path))
    return rows


def _files_beside(recording: Path) -> list[ListedFile]:
    texts = [path for path in sorted(recording.parent.iterdir()) if not kinds_named(path.name)]
    return [ListedFile(path, (path.name,)) for path in (recording, *texts) if path.is_file()]


def _are_annotated(recordings: dict[ListedFile, list[Source]]) -> bool:
    """Transcripts beside clips are no annotations, and nor are a few among class folders."""
    heads = [_head(source) for own in recordings.values() for source in own]
    if not any(_AUDACITY_ROW.match(head) or "Begin Time" in head for head in heads):
        return False
    others = [
        file
        for file, own in recordings.items()
        if not own and not any(map(is_background, file.place[:-1]))
    ]
    has_one_folder = len({file.place[:-1] for file in recordings}) == 1
    return has_one_folder or len(others) <= (1 - _MIN_SHARE_ANNOTATED) * len(recordings)


def _head(source: Source) -> str:
    with open_file(source) as file:
        return file.read(_BYTES_LOOKED_AT).decode("ascii", "ignore").replace("\0", "")


def _read_sidecar(source: Source) -> list[tuple[Span, str]]:
    with open_file(source) as file:
        lines = text_lines(file.read(), source)
    records = [
        (f"{source}, line {number},", [cell.strip() for cell in line.split("\t")])
        for number, line in enumerate(lines, 1)
        if line.strip() and not line.startswith("\\")  # Audacity's frequencies for the row above.
    ]
    header = plain_names(records[0][1]) if records else []
    times, label = find_time_columns(header, str(source)), 2
    if times:
        records = records[1:]
        columns = [header.index(name) for name in _RAVEN_LABELS if name in header]
        if records and not columns:
            raise InputError(f'{source} has no column of classes. Name one "Annotation".')
        label = columns[0] if columns else label
    events = []
    for where, cells in records:
        if not times and len(cells) == 1:  # Typed by hand, with spaces.
            cells = cells[0].split(maxsplit=2)
        cells += [""] * (max(len(header), 3) - len(cells))
        span = (times or TimeColumns(0, 1)).read(cells, where)
        if not cells[label]:
            raise InputError(f"{where} has no label. Fill it in or delete the row.")
        events.append((span, clean_label(cells[label])))
    return events


def _stem(file: ListedFile) -> str:
    return file.place[-1].rpartition(".")[0]


def _comparable(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()
