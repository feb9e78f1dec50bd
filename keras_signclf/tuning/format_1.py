"""Resuming a search directory of format 1.

Its trials were scored on a split that knew copies by another rule. The directory holds only a
digest of that split, so the rule is applied again to get it back.
"""

from dataclasses import replace

import numpy as np
from PIL import Image

from ..core.example import classes_of
from ..kinds.kind import to_unit_length
from ..kinds.sound.arrays import resample
from ..kinds.sound.levels import band_power, decibels, trim_quiet_ends
from ..sources.copies import copy_sets
from ..sources.decoding import Decoded

_SIMILARITY = 0.98
_RATE, _SIDE = 8000, 24


def with_copies_of_format_1(data: Decoded) -> Decoded:
    """The same data, with the sets of copies that format 1 found in it."""
    fingerprints = data.fingerprints
    if rate := data.input.sizes.get("sampling_rate"):
        fingerprints = np.stack([_sketch(data.arrays[i], rate) for i in range(len(data.examples))])
    units = replace(data, copies=copy_sets(data.digests, fingerprints, _SIMILARITY)).units
    # Where a whole class looked alike, only its exact copies counted.
    labels = data.labels(classes_of(data.examples))
    is_uniform = np.array([len(set(units[labels == label])) == 1 for label in np.unique(labels)])
    kept = fingerprints * ~is_uniform[labels, None]
    return replace(data, copies=copy_sets(data.digests, kept, _SIMILARITY))


def _sketch(samples: np.ndarray, sampling_rate: int) -> np.ndarray:
    """A 24 by 24 spectrogram, less its mean spectrum and envelope."""
    padded = np.pad(resample(samples, sampling_rate, _RATE), 320)
    power = trim_quiet_ends(band_power(padded, _RATE, _SIDE), depth=30)
    grid = Image.fromarray(power).resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
    level = decibels(np.asarray(grid), depth=50)
    level -= level.mean(axis=0)
    return to_unit_length(level - level.mean(axis=1, keepdims=True), 0.2)
