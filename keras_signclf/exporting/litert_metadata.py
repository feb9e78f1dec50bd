"""LiteRT's standard metadata, from which MediaPipe Tasks and Android Studio learn to use a file.

The numbers are the places of fields in LiteRT's `metadata_schema.fbs`. The packages that have
classes for it pin other releases of protobuf or FlatBuffers than TensorFlow does.
"""

from typing import Any

import flatbuffers
import numpy as np

from ..core.description import Description

METADATA_NAME, LABELS_FILE = "TFLITE_METADATA", "labels.txt"
_FEATURES, _IMAGE, _AUDIO = 1, 2, 4  # Kinds of content.
_RGB, _NORMALIZATION, _AXIS_LABELS = 1, 1, 2

Fields = dict[int, Any]
"""A table, by the places of its fields: text, tables, lists of tables, floats or NumPy integers."""


def metadata_for(description: Description) -> bytes:
    """The FlatBuffer that describes the input, and names the file of labels."""
    labels = {0: LABELS_FILE, 2: np.int8(_AXIS_LABELS)}
    outputs = [{0: "probabilities", 3: _content(_FEATURES, {}), 6: [labels]}]
    if description.gives_hands:
        outputs.append({0: "sightings", 3: _content(_FEATURES, {})})
    subgraph = {2: [_input(description)], 3: outputs}
    builder = flatbuffers.Builder()
    root = _write(builder, {0: description.family or "classifier", 3: [subgraph], 7: "1.3.0"})
    builder.Finish(root, b"M001")
    return bytes(builder.Output())


def _input(description: Description) -> Fields:
    if rate := description.input.sizes.get("sampling_rate"):
        return {0: "input", 3: _content(_AUDIO, {0: np.uint32(rate), 1: np.uint32(1)})}
    if len(description.input.shape) != 3:
        return {0: "input", 3: _content(_FEATURES, {})}
    as_they_are = {0: np.zeros(1, np.float32), 1: np.ones(1, np.float32)}  # Mean and deviation.
    scaling = {0: np.uint8(_NORMALIZATION), 1: as_they_are}
    return {0: "input", 3: _content(_IMAGE, {0: np.int8(_RGB)}), 4: [scaling]}


def _content(kind: int, properties: Fields) -> Fields:
    return {0: np.uint8(kind), 1: properties}


def _write(builder: flatbuffers.Builder, value: Any) -> int:
    """Writes a value after all that it holds, and returns its offset."""
    if isinstance(value, str):
        return builder.CreateString(value)
    if isinstance(value, np.ndarray):
        return builder.CreateNumpyVector(value)
    if isinstance(value, list):
        offsets = [_write(builder, item) for item in value]
        builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()
    numbers = {place: each for place, each in value.items() if isinstance(each, np.integer)}
    others = {place: _write(builder, each) for place, each in value.items() if place not in numbers}
    builder.StartObject(max(value, default=-1) + 1)
    for place, offset in others.items():
        builder.PrependUOffsetTRelativeSlot(place, offset, 0)
    for place, number in numbers.items():
        prepend = builder.PrependUint8Slot if number.nbytes == 1 else builder.PrependUint32Slot
        prepend(place, int(number), 0)
    return builder.EndObject()
