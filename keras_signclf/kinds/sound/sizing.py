"""Taking a model's rate and length from the files."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.example import Source
from ...core.parallel import read_all
from .files import describe_sound
from .stream import SoundInfo

_DURATION_RANGE, _DURATION_STEP = (0.25, 10.0), 0.05
_SHARE_OF_CLIPS_COVERED, _SHARE_OF_ODD_RATES = 0.97, 0.02


def sizes_from_sounds(sources: Sequence[Source], max_sampling_rate: int) -> dict[str, Any]:
    """A `sampling_rate` and a `duration` that suit these sounds. Unreadable ones do not count."""
    infos = [info for info in read_all(describe_sound, sources) if isinstance(info, SoundInfo)]
    if not infos:
        return {}
    # The lowest usual rate: a band that only some files have would give their class away.
    rate = np.quantile([info.sampling_rate for info in infos], _SHARE_OF_ODD_RATES, method="lower")
    longest = np.quantile([info.duration for info in infos], _SHARE_OF_CLIPS_COVERED)
    steps_per_second = round(1 / _DURATION_STEP)
    duration = np.ceil(longest * steps_per_second) / steps_per_second
    return {
        "sampling_rate": min(int(rate), max_sampling_rate),
        "duration": float(np.clip(duration, *_DURATION_RANGE)),
    }
