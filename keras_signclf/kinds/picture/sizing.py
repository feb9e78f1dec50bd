"""Taking a model's picture size from the files."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.example import Example
from ...core.parallel import read_all
from .files import PictureInfo, describe_picture


def sizes_from_pictures(
    examples: Sequence[Example], given: Mapping[str, Any], smallest: int, largest: int
) -> dict[str, Any]:
    """The pictures' usual longer side as `image_size`. Unreadable ones do not count."""
    infos = [
        info
        for info in read_all(describe_picture, [example.source for example in examples])
        if isinstance(info, PictureInfo)
    ]
    if not infos:
        return {}
    side = np.median([max(info.width, info.height) for info in infos])
    return {"image_size": int(np.clip(side, smallest, largest))}
