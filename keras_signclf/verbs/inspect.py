"""`inspect`. It needs no TensorFlow."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ..core import progress
from ..core.errors import UnreadableFile
from ..core.example import Example, by_recording, digest_of
from ..core.parallel import read_all
from ..core.writing import PathLike, check_output
from ..kinds import KINDS
from ..kinds.kind import Measurement
from ..reports.checks import Measured
from ..reports.inspection import Inspection
from ..sources.copies import copy_sets
from ..sources.finding import Data, Groups, check_array_rates, find_examples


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

    It finds unreadable, damaged, silent and clipped files, exact and near copies, small classes,
    and properties such as the rate that give a class away.

    Args:
        data: Labelled data, in any form that `train` takes.
        labels: A regular expression that finds the label in a file's name.
        groups: A regular expression that finds the speaker, signer or recording in a file's name,
            or a group for each example.
        sampling_rate: Of any arrays of samples, in hertz.
        report: An `.html` file to write a self-contained report to.
        verbose: Shows notes and progress on stderr.

    Returns:
        A result that prints as a list of `findings`. It also has the size of each of the
        `classes`, the `duplicates`, the `unreadable` files and, for sounds, the `band` of their
        energy in hertz with a `suggested_rate`.

    Raises:
        InputError: If the data cannot be listed. A file that cannot be read is a finding.

    Examples:
        >>> ksc.inspect("sounds").classes
        {'beep': 24, 'chirp': 24, 'knock': 24}
    """
    check_output(report, ".html")
    with progress.verbosity(verbose):
        examples = find_examples(data, labels=labels, groups=groups, sampling_rate=sampling_rate)
        check_array_rates(examples)
        measured, fingerprints, unreadable = [], [], []
        with progress.bar(f"Reading {len(examples)} files", len(examples)) as advance:
            for example, result in zip(examples, _measure_all(examples), strict=True):
                advance(1)
                if isinstance(result, UnreadableFile):
                    unreadable.append(result)
                else:
                    measurement, fingerprint, digest = result
                    measured.append(Measured(example, measurement, digest))
                    fingerprints.append(fingerprint)
    inspection = Inspection(examples, measured, unreadable, _copies(measured, fingerprints))
    if report:
        inspection.save_report(report)
    return inspection


def _measure_all(
    examples: Sequence[Example],
) -> Iterator[tuple[Measurement, np.ndarray, str] | UnreadableFile]:
    kind = KINDS[examples[0].kind]
    for files, stretches in by_recording(example.source for example in examples):
        yield from read_all(lambda file: (*kind.measure(file), digest_of(file)), files)
        for stretch, result in zip(stretches, kind.measure_stretches(stretches), strict=True):
            yield *result, digest_of(stretch)


def _copies(
    measured: Sequence[Measured], fingerprints: Sequence[np.ndarray]
) -> list[list[Measured]]:
    if not measured:
        return []
    similarity = KINDS[measured[0].example.kind].copy_similarity
    digests, labels = [m.digest for m in measured], [m.example.label for m in measured]
    numbers = copy_sets(digests, np.stack(fingerprints), similarity, labels)
    sets = defaultdict(list)
    for number, member in zip(numbers, measured, strict=True):
        sets[number].append(member)
    return [members for members in sets.values() if len(members) > 1]
