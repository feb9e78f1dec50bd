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


def kinds_of(source: Source, wanted: str | None = None) -> list[str]:
    """The names of the kinds that an input may be: by a file's suffix, and then by the content.

    A video is a sound only if one is `wanted`. A damaged file may be any that its suffix allows.
    """
    if isinstance(source, Stretch):
        return kinds_of(source.recording.source, wanted)
    if isinstance(source, InMemory):
        is_wanted = wanted is not None and KINDS[wanted].recognizes(source)
        return [wanted] if wanted and is_wanted else _recognized(source, list(KINDS))
    names = kinds_named(source.name)
    if wanted in names:
        return [wanted]
    return names if len(names) < 2 else _recognized(source, names) or names


def kind_of(source: Source, wanted: str | None = None) -> str | None:
    """The first of `kinds_of`, if there is any."""
    return next(iter(kinds_of(source, wanted)), None)


def kinds_named(file_name: str) -> list[str]:
    """The names of the kinds whose files have this suffix."""
    suffix = "." + file_name.rpartition(".")[2].lower() if "." in file_name else ""
    return [name for name, kind in KINDS.items() if suffix in kind.suffixes]


def any_kind() -> str:
    """Such as "sounds, pictures or videos", for messages."""
    *others, last = (f"{name}s" for name in KINDS)
    return f"{', '.join(others)} or {last}"


def read_description(config: dict[str, Any]) -> Description:
    """The description that `Description.to_dict` wrote, in this or an earlier release."""
    fields = dict(config)
    check_version(fields.pop("format_version"), FORMAT_VERSION)
    options = dict(fields.pop("input"))
    kind = options.pop("kind")
    if kind not in KINDS:
        raise InputError(f"It takes {kind}s, and this keras_signclf reads only {any_kind()}.")
    return Description(tuple(fields.pop("class_names")), KINDS[kind].read_input(options), **fields)


def _recognized(source: Source, names: list[str]) -> list[str]:
    outermost_first = sorted(names, key=lambda name: not KINDS[name].tracks)
    return next(([name] for name in outermost_first if KINDS[name].recognizes(source)), [])
