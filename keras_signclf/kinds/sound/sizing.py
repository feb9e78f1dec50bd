"""Taking a model's rate, length and slowdown from the files."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...core.example import Example, Stretch, is_background
from ...core.parallel import read_all
from ...core.sampling import balanced_sample
from .files import describe_sound, read_clip
from .input import ENCODER_RATE, MAX_AUDIBLE_RATE, MIN_DURATION
from .levels import energy_quantiles
from .stream import SoundInfo
from .ultrasound import differ_in_highs

_MIN_CLIP_SECONDS, _MAX_SECONDS, _STEPS_PER_SECOND = 0.25, 10.0, 20
_SHARE_OF_CLIPS_COVERED, _SHARE_OF_ODD_RATES = 0.97, 0.02
_MAX_CLIPS_MEASURED, _ENERGY_OF_THE_SOUND, _SHARE_OF_SOUNDS_COVERED = 64, (0.005, 0.995), 0.9
_ROOMY_SECONDS, _ROOM_AROUND_SOUNDS, _SHARE_WORTH_CUTTING = 1.0, 1.4, 0.75
_SHARE_OF_EVENTS_COVERED, _ROOM_AROUND_EVENTS, _MAX_EVENT_SECONDS = 0.75, 1.15, 3.0


def sizes_from_sounds(
    examples: Sequence[Example], given: Mapping[str, Any], max_sampling_rate: int
) -> dict[str, Any]:
    """The `sampling_rate`, `duration` and `slowdown` that suit these sounds and the `given` sizes.

    Unreadable sounds do not count, and nor does the length of background.
    """
    described = zip(examples, read_all(describe_sound, [e.source for e in examples]), strict=True)
    infos = {example: info for example, info in described if isinstance(info, SoundInfo)}
    if not infos:
        return {}
    own_rate = usual_rate([info.sampling_rate for info in infos.values()])
    rate = given.get("sampling_rate", own_rate)
    foreground = [example for example in infos if not is_background(example.label)] or list(infos)
    is_too_high = min(rate, own_rate) > max_sampling_rate and differ_in_highs(
        foreground, min(rate, own_rate), max_sampling_rate / 2
    )
    is_asked_for = given.get("sampling_rate", 0) > MAX_AUDIBLE_RATE
    slowdown = rate / ENCODER_RATE if is_too_high or is_asked_for else 1
    lengths = np.array([infos[example].duration for example in foreground]) * slowdown
    if isinstance(foreground[0].source, Stretch):
        # A window that held an event's neighbours too would not say which of them it is about.
        usual = _ROOM_AROUND_EVENTS * np.quantile(lengths, _SHARE_OF_EVENTS_COVERED)
        heard = float(np.clip(round(usual, 2), MIN_DURATION, _MAX_EVENT_SECONDS))
    else:
        longest = float(np.quantile(lengths, _SHARE_OF_CLIPS_COVERED))
        if longest > _ROOMY_SECONDS and slowdown == 1 and "duration" not in given:
            longest = _without_pauses(foreground, longest)
        heard = np.ceil(longest * _STEPS_PER_SECOND) / _STEPS_PER_SECOND
        heard = float(np.clip(heard, _MIN_CLIP_SECONDS, _MAX_SECONDS))
    if slowdown == 1:
        return {"sampling_rate": min(own_rate, max_sampling_rate), "duration": heard}
    duration = max(MIN_DURATION, heard / slowdown)
    return {"sampling_rate": rate, "duration": duration, "slowdown": slowdown}


def _without_pauses(examples: Sequence[Example], seconds: float) -> float:
    """Less than `seconds` if the clips are mostly pause, which in a recording is other sound."""

    def length_of_sound(example: Example) -> float:
        clip = read_clip(example.source)
        first, last = energy_quantiles(clip.samples - clip.samples.mean(), *_ENERGY_OF_THE_SOUND)
        return (last - first) / clip.info.sampling_rate

    labels = np.array([example.label for example in examples])
    sample = balanced_sample(np.arange(len(examples)), labels, _MAX_CLIPS_MEASURED)
    results = read_all(length_of_sound, [examples[index] for index in sample])
    lengths = [length for length in results if isinstance(length, float)] or [seconds]
    needed = max(
        _ROOMY_SECONDS, _ROOM_AROUND_SOUNDS * np.quantile(lengths, _SHARE_OF_SOUNDS_COVERED)
    )
    return float(needed) if needed < _SHARE_WORTH_CUTTING * seconds else seconds


sizes_for_encoders = partial(sizes_from_sounds, max_sampling_rate=ENCODER_RATE)


def usual_rate(rates: Sequence[int]) -> int:
    """The lowest but for a few: a band that only some files have would give their class away."""
    return int(np.quantile(rates, _SHARE_OF_ODD_RATES, method="lower"))
