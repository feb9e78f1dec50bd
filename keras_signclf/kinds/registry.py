"""Finding the kind of a file, an array or a stored model."""

from typing import Any

from ..core.description import FORMAT_VERSION, Description, check_version
from ..core.errors import InputError
from ..core.example import InMemory, Source, Stretch
from .kind import Kind

KINDS: dict[str, Kind] = {}


def register_kind(kind: Kind) -> None:
    """Makes every verb accept inputs of `kind`."""
    KINDS[kind.name] = kind


def kind_of(source: Source) -> str | None:
    """The name of an input's kind: by a file's suffix, or else by the content."""
    if isinstance(source, Stretch):
        return kind_of(source.recording.source)
    if isinstance(source, InMemory):
        return next((name for name, kind in KINDS.items() if kind.recognizes(source)), None)
    suffix = "." + source.name.rpartition(".")[2].lower() if "." in source.name else ""
    return next((name for name, kind in KINDS.items() if suffix in kind.suffixes), None)


def any_kind() -> str:
    """Such as "sounds or pictures", for messages."""
    return " or ".join(f"{name}s" for name in KINDS)


def read_description(config: dict[str, Any]) -> Description:
    """The description that `Description.to_dict` wrote, in this or an earlier release."""
    fields = dict(config)
    check_version(fields.pop("format_version"), FORMAT_VERSION)
    options = dict(fields.pop("input"))
    kind = options.pop("kind")
    if kind not in KINDS:
        raise InputError(f"It takes {kind}s, and this keras_signclf reads only {any_kind()}.")
    return Description(tuple(fields.pop("class_names")), KINDS[kind].read_input(options), **fields)
