"""`inspect`: measuring every file. It needs no TensorFlow."""

from collections.abc import Sequence

import numpy as np

from ..core import progress
from ..core.errors import UnreadableFile
from ..core.example import Example
from ..core.parallel import read_all
from ..core.writing import PathLike, check_output
from ..kinds.fingerprints import picture_fingerprint, sound_fingerprint
from ..kinds.picture.files import read_picture
from ..kinds.sound.files import SoundInfo, read_sound, to_mono
from ..kinds.sound.levels import energy_by_frequency, is_clipped, is_silent
from ..reports.checks import Measurement
from ..reports.inspection import Inspection
from ..sources.copies import link, near_pairs, same_key_pairs
from ..sources.finding import Data, Groups, find_examples

_PREVIEW_SIDE = 96


def inspect(
    data: Data,
    *,
    labels: str | None = None,
    groups: Groups = None,
    sampling_rate: int | None = None,
    report: PathLike | None = None,
    verbose: bool = True,
) -> Inspection:
    """Looks for what would spoil a model or its score, and says what to do about each.

    `data`, `labels` and `groups` are as in `train`. `sampling_rate` is that of any arrays, and
    `report` is an HTML page to write.
    """
    check_output(report, ".html")
    with progress.verbosity(verbose):
        examples = find_examples(data, labels=labels, groups=groups)
        measured, fingerprints, unreadable = [], [], []
        with progress.bar(f"Reading {len(examples)} files", len(examples)) as advance:
            for result in read_all(lambda example: _measure(example, sampling_rate), examples):
                advance(1)
                if isinstance(result, UnreadableFile):
                    unreadable.append(result)
                else:
                    measured.append(result[0])
                    fingerprints.append(result[1])
    inspection = Inspection(examples, measured, unreadable, _copies(measured, fingerprints))
    if report:
        inspection.save_report(report)
    return inspection


def _measure(example: Example, sampling_rate: int | None) -> tuple[Measurement, np.ndarray]:
    info, source = example.describe(sampling_rate), example.source
    if not isinstance(info, SoundInfo):
        pixels = read_picture(source, _PREVIEW_SIDE, _PREVIEW_SIDE)
        is_blank = bool(np.ptp(pixels.reshape(-1, 3), axis=0).max() <= 2)
        return Measurement(example, info, example.digest(), is_blank), picture_fingerprint(pixels)
    samples = to_mono(source) if isinstance(source, np.ndarray) else read_sound(source)
    measurement = Measurement(
        example,
        info,
        example.digest(),
        is_silent(samples),
        is_clipped(samples),
        energy_by_frequency(samples, info.sampling_rate, (0.005, 0.995)),
    )
    return measurement, sound_fingerprint(samples, info.sampling_rate)


def _copies(
    measured: Sequence[Measurement], fingerprints: Sequence[np.ndarray]
) -> list[list[Measurement]]:
    if not measured:
        return []
    exact = same_key_pairs(measurement.digest for measurement in measured)
    units = link(len(measured), exact, near_pairs(np.stack(fingerprints)))
    sets: dict[int, list[Measurement]] = {}
    for unit, measurement in zip(units, measured, strict=True):
        sets.setdefault(unit, []).append(measurement)
    return [members for members in sets.values() if len(members) > 1]
