"""Taking a model's rate, length or picture size from the files."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.example import Example
from ..core.parallel import read_all
from ..kinds.picture.files import PictureInfo
from ..kinds.sound.files import SoundInfo
from .recipes import Recipe

_MAX_HEADERS = 1000
_DURATION_RANGE = (0.25, 10.0)


def input_options(
    recipe: Recipe, examples: Sequence[Example], given: dict[str, Any]
) -> dict[str, Any]:
    """The factory's arguments for its input: those `given`, and the rest from the files."""
    allowed = {"sampling_rate", "duration"} if recipe.kind == "sound" else {"image_size"}
    if others := sorted(given.keys() - allowed):
        raise InputError(f"`{others[0]}` does not apply to {recipe.kind}s. Leave it out.")
    has_arrays = any(isinstance(example.source, np.ndarray) for example in examples)
    if recipe.kind == "sound" and has_arrays and "sampling_rate" not in given:
        raise InputError("Arrays of samples carry no rate. Pass `sampling_rate`.")
    if not (recipe.max_sampling_rate or recipe.image_sizes):
        return given
    # Unreadable files are passed over here, and listed when all are decoded.
    sample = examples[:: 1 + len(examples) // _MAX_HEADERS]
    infos = list(read_all(lambda example: example.describe(given.get("sampling_rate")), sample))
    sounds = [info for info in infos if isinstance(info, SoundInfo)]
    pictures = [info for info in infos if isinstance(info, PictureInfo)]
    if sounds and recipe.max_sampling_rate:
        # The lowest usual rate: a band that only some files have would give their class away.
        rate = np.quantile([sound.sampling_rate for sound in sounds], 0.02, method="lower")
        duration = np.ceil(20 * np.quantile([sound.duration for sound in sounds], 0.97)) / 20
        return {
            "sampling_rate": min(int(rate), recipe.max_sampling_rate),
            "duration": float(np.clip(duration, *_DURATION_RANGE)),
        } | given
    if pictures and recipe.image_sizes:
        size = np.median([max(picture.width, picture.height) for picture in pictures])
        return {"image_size": int(np.clip(size, *recipe.image_sizes))} | given
    return given
