"""The kinds of input. Each is a folder behind the `Kind` protocol, and one line here."""

from .picture.kind import Pictures
from .registry import KINDS, kind_of, kinds_named, kinds_of, read_description, register_kind
from .sound.kind import Sounds
from .video.kind import Videos

register_kind(Sounds())
register_kind(Pictures())
register_kind(Videos())

__all__ = ["KINDS", "kind_of", "kinds_named", "kinds_of", "read_description", "register_kind"]
