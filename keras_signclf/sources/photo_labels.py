"""Photos whose classes are in YOLO files, Pascal VOC files or Roboflow's `_classes.csv`."""

import csv
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

import yaml

from ..core import progress
from ..core.errors import InputError
from ..core.example import Example, Source, clean_label, open_file
from ..kinds import kinds_named
from ..kinds.picture.input import ImageInput
from .listing import ListedFile
from .parts import Folders, take_out_parts
from .rows import Row
from .tables import refuse_case_variants, text_lines

Labels = dict[ListedFile, set[str]]

_YOLO_ROW = re.compile(r"\s*(\d+)(\.0*)?(\s+-?[\d.]+(e-?\d+)?){4,}\s*")
_YOLO_NAMES = (
    "data.yaml",
    "dataset.yaml",
    "data.yml",
    "classes.txt",
    "obj.names",
    "_darknet.labels",
)
_ROBOFLOW_TABLE = "_classes.csv"
_ROBOFLOW_VARIANT = re.compile(r"([^/\\]+)\.rf\.[0-9a-zA-Z]{16,}\.\w+$")
# Each holds one half of a pair of files, such as "images/a.jpg" and "labels/a.txt".
_PAIRED_FOLDERS = {"images", "jpegimages", "labels", "annotations", "annots", "xml", "xmls"}
_MIN_SHARE_LABELLED = 0.5
_FOLDERS_UP = 2


def read_photo_labels(
    root: Path, files: list[ListedFile], known_classes: Collection[str]
) -> list[Row]:
    """A row for each photo among `files` that has one class. Nothing if they lack such labels."""
    photos = [file for file in files if ImageInput.kind in kinds_named(file.place[-1])]
    if not photos:
        return []
    labels = _roboflow(photos, files) or _voc(photos, files) or _yolo(root, photos, files)
    classes = set().union(*labels.values())
    # Boxes that are all called "hand" leave the classes to the folders.
    has_classes = len(classes) > 1 or bool(classes & set(known_classes))
    if not has_classes or len(labels) < _MIN_SHARE_LABELLED * len(photos):
        return []
    refuse_case_variants("labels", classes, str(root))
    mixed = [photo for photo in photos if len(labels.get(photo, ())) > 1]
    if len(mixed) > _MIN_SHARE_LABELLED * len(labels):
        raise InputError(
            f"Most photos in {root} have several classes, such as {mixed[0].source}, and a model "
            "gives one for each photo. Crop them to one class each."
        )
    unlabelled = [photo for photo in photos if not labels.get(photo)]
    for left_out, why in ((mixed, "several classes"), (unlabelled, "no label")):
        if left_out:
            count = progress.counted(len(left_out), "photo")
            progress.note(f"Left out {count} with {why}, such as {left_out[0].source}.")
    places = take_out_parts([photo.place[:-1] for photo in photos], known_classes, True)
    return [
        Row(photo.source, min(labels[photo]), None, part)
        for photo, (_, part) in zip(photos, places, strict=True)
        if len(labels.get(photo, ())) == 1
    ]


def original_of(example: Example) -> tuple[str, str] | None:
    """What Roboflow's variants of one photo share: the start of their names, and their class."""
    match = _ROBOFLOW_VARIANT.search(example.name)
    return (match[1], example.label) if match else None


def _roboflow(photos: list[ListedFile], files: list[ListedFile]) -> Labels:
    """Each folder has a table with a column of zeros and ones for each class."""
    by_place = {tuple(map(clean_label, photo.place)): photo for photo in photos}
    labels: Labels = {}
    for table in (file for file in files if file.place[-1] == _ROBOFLOW_TABLE):
        reader = csv.reader(_lines(table.source), skipinitialspace=True)
        names = list(map(clean_label, next(reader, [""])[1:]))
        for name, *marks in filter(None, reader):
            where = f"{table.source}, line {reader.line_num},"
            marks = [mark.strip() for mark in marks]
            if len(marks) != len(names) or not set(marks) <= {"0", "1"}:
                raise InputError(f"{where} needs a 0 or a 1 for each of {len(names)} classes.")
            if photo := by_place.get(tuple(map(clean_label, (*table.place[:-1], name)))):
                marked = {name for name, mark in zip(names, marks, strict=True) if mark == "1"}
                labels[photo] = marked - {"Unlabeled"}
    return labels


def _voc(photos: list[ListedFile], files: list[ListedFile]) -> Labels:
    labels: Labels = {}
    for photo, source in _paired(photos, files, ".xml"):
        try:
            root = ElementTree.fromstring("".join(_lines(source)).strip())
        except ElementTree.ParseError as error:
            raise InputError(f"{source} is not valid XML ({error}). Save it again.") from error
        if root.tag == "annotation":
            names = (clean_label(name.text or "") for name in root.findall("object/name"))
            labels[photo] = set(filter(None, names))
    return labels


def _yolo(root: Path, photos: list[ListedFile], files: list[ListedFile]) -> Labels:
    if root.is_dir() and (folder := root.resolve()).name == "images":  # Its labels lie beside it.
        beside = sorted(folder.with_name("labels").rglob("*.txt"))
        files = files + [ListedFile(p, p.relative_to(folder.parent).parts) for p in beside]
    texts = {photo: (source, _lines(source)) for photo, source in _paired(photos, files, ".txt")}
    if not any(_YOLO_ROW.fullmatch(line) for _, lines in texts.values() for line in lines):
        return {}
    name_files = {file.place: file.source for file in files if file.place[-1] in _YOLO_NAMES}

    @cache
    def names_for(folders: Folders) -> dict[int, str] | None:
        """From the nearest file of names, which may lie above a part of the data."""
        places = (folders[:depth] for depth in range(len(folders), -1, -1))
        inside = [name_files.get((*place, name)) for place in places for name in _YOLO_NAMES]
        above = root.resolve().parents[:_FOLDERS_UP] if root.is_dir() else ()
        outside = [path for up in above for name in _YOLO_NAMES if (path := up / name).is_file()]
        source = next(filter(None, [*inside, *name_files.values(), *outside]), None)
        return _yolo_names(source) if source else None

    labels: Labels = {}
    for photo, (source, lines) in texts.items():
        names, labels[photo] = names_for(photo.place[:-1]), set()
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            if not (row := _YOLO_ROW.fullmatch(line)):
                raise InputError(f"{source}, line {number}, is not a class's number and a box.")
            if names is not None and int(row[1]) not in names:
                raise InputError(
                    f"{source}, line {number}, has the class {row[1]}, but only {len(names)} "
                    "classes have names, counted from 0. Add its name."
                )
            labels[photo].add(row[1] if names is None else names[int(row[1])])
    return labels


def _yolo_names(source: Source) -> dict[int, str]:
    lines = _lines(source)
    if not str(source).endswith((".yaml", ".yml")):
        return {number: clean_label(line) for number, line in enumerate(lines) if line.strip()}
    try:
        # Any other loader would turn the names "no" and "on" into truth values.
        names = yaml.load("".join(lines), yaml.BaseLoader)["names"]
        numbered = enumerate(names) if isinstance(names, list) else names.items()
        return {int(number): clean_label(name) for number, name in numbered}
    except (yaml.YAMLError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{source} needs a list of the classes under `names`.") from error


def _paired(
    photos: list[ListedFile], files: list[ListedFile], suffix: str
) -> Iterator[tuple[ListedFile, Source]]:
    """Each photo that has a file of its name with this suffix, beside it or in a paired folder."""

    def key(file: ListedFile) -> Folders:
        folders = (name for name in file.place[:-1] if name.lower() not in _PAIRED_FOLDERS)
        return (*folders, clean_label(PurePosixPath(file.place[-1]).stem))

    partners = defaultdict(list)
    for file in files:
        if file.place[-1].lower().endswith(suffix):
            partners[key(file)].append(file.source)
    return ((photo, partners[key(photo)][0]) for photo in photos if key(photo) in partners)


def _lines(source: Source) -> list[str]:
    with open_file(source) as file:
        return text_lines(file.read(), source)
