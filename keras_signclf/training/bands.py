"""Finding the classes that a model cannot recognise without their high frequencies."""

import numpy as np

from ..core.sampling import balanced_sample
from ..kinds import KINDS
from .learner import Learner

_FILES_IN_A_CLASS, _MAX_FILES, _MIN_FILES_IN_A_CLASS = 8, 120, 3
_SHARE_LEFT = 0.35


def needed_frequencies(learner: Learner, training: np.ndarray) -> dict[str, float]:
    """For each such class, the highest cut-off, in hertz, at which most of its clips are lost."""
    data, names = learner.features.data, learner.parts.description.class_names
    if not (low_passes := KINDS[data.input.kind].low_passes(data.input)):
        return {}
    count = np.clip(_MAX_FILES, _MIN_FILES_IN_A_CLASS * len(names), _FILES_IN_A_CLASS * len(names))
    sample = balanced_sample(training, learner.labels[training], int(count))
    sample = sample[_is_recognised(learner, sample, learner.features.take(sample))]
    needed: dict[str, float] = {}
    for hertz, cut in low_passes.items():
        if not len(sample):
            break
        rows = learner.features.rows_for(data.arrays.select(sample), cut, "Trying lower rates")
        is_recognised = _is_recognised(learner, sample, np.stack(list(rows)))
        labels = learner.labels[sample]
        lost = [c for c in np.unique(labels) if is_recognised[labels == c].mean() < _SHARE_LEFT]
        needed |= {names[label]: hertz for label in lost}
        sample = sample[~np.isin(labels, lost)]
    return needed


def _is_recognised(learner: Learner, indices: np.ndarray, rows: np.ndarray) -> np.ndarray:
    outcomes = learner.outcomes_of(indices, rows)
    answers = [-1 if outcome.no_answer else outcome.likeliest for outcome in outcomes]
    return learner.labels[indices] == answers
