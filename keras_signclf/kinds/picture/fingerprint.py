"""A short vector that stays alike when a photo is re-encoded, rescaled or brightened.

Stored models hold hashes of these vectors, so a change here needs a new format.
"""

import numpy as np
from PIL import Image

from ..kind import to_unit_length

_SIDE = 24
_FAINTEST = 0.2


def picture_fingerprint(pixels: np.ndarray) -> np.ndarray:
    """A vector of length 1, (484,), or zeros for a blank picture."""
    small = Image.fromarray(pixels).convert("F").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
    grey = np.asarray(small)
    # Photos from one set-up share their broad shading. Fine detail tells them apart.
    around = grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:]
    return to_unit_length(grey[1:-1, 1:-1] - around / 4, _FAINTEST)
