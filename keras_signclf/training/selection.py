"""`model="auto"`: picking a family from the training data alone, by the families' roles."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import keras
import numpy as np
from scipy.special import ndtri

from ..core import progress
from ..core.errors import DownloadError, InputError
from ..core.sampling import evenly_spaced
from ..models.family import FAMILIES, Family
from .learner import Learner
from .out_of_fold import OutOfFold, predict_out_of_fold
from .probing import probe_loss, probe_sample, probe_scores
from .task import Task

AUTO = "auto"
_GAIN_WORTH_JOINING = 0.01  # In cross-entropy.
_FILES_TO_PROBE, _MIN_PROBES_IN_A_CLASS = 96, 4
_MIN_SHARE_FOUND, _MIN_SHARE_IN_A_CLASS = 0.7, 0.5
_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Selection:
    """An untrained learner, why it was chosen, and the predictions that this was judged by."""

    learner: Learner
    reason: str | None = None
    out_of_fold: OutOfFold | None = None


class Selector:
    """Chooses the model for a task. The first choice is built at once, which decodes the files."""

    def __init__(self, task: Task, model: str | keras.Model) -> None:
        self._task, self._is_auto = task, model == AUTO
        self._families = [family for family in FAMILIES.values() if family.kind == task.kind.name]
        self._unavailable: set[str] = set()
        self.first = next(self._preferred())[1] if self._is_auto else task.learner(model)

    def select(self, training: np.ndarray) -> Selection:
        """The model asked for, or the one that does best on blocks held out of `training`."""
        if not self._is_auto:
            return Selection(self.first)
        learner, reasons = self._first_that_suits(training)
        if not learner.is_linear:
            return _explained(Selection(learner), ["it needs no pretrained weights"])
        learner, reason = self._best_encoder(learner, training)
        scores = self._score(learner, training)
        if scores is None:
            return _explained(Selection(learner), ["there are too few separate files to compare"])
        reasons += [
            *reason,
            f"it gets {scores.accuracy:.0%} right on blocks held out of the training files",
        ]
        # A rival that sees the whole scene may win on these people, and fail on any others.
        has_subject = FAMILIES[learner.parts.family_name].role.looks_for is not None
        for family in () if has_subject else self._families:
            if scores.accuracy < family.role.rival_below and (rival := self._available(family)):
                if better := self._if_clearly_better(rival, learner, scores, training):
                    return better
                reasons.append(f"{family.name} is not clearly better")
        return _explained(Selection(learner, out_of_fold=scores), reasons)

    def _best_encoder(self, first: Learner, training: np.ndarray) -> tuple[Learner, list[str]]:
        """Compares `first` with its equals, and with all of them joined, on a sample."""
        preference = FAMILIES[first.parts.family_name].role.preference
        equals = [family for family in self._families if family.role.preference == preference]
        learners = {family.name: found for family in equals if (found := self._available(family))}
        if len(learners) < 2 or len(folds := probe_sample(first, training)) < 2:
            return first, []
        labels = first.labels[np.concatenate(folds)]
        scores = {name: probe_scores(learner, folds) for name, learner in learners.items()}
        losses = {name: probe_loss(values, labels) for name, values in scores.items()}
        best = min(losses, key=losses.__getitem__)
        sample = f"on {len(labels)} of the files it fits better than"
        for family in self._families:
            if family.role.joins and set(family.role.joins) <= scores.keys():
                joined = np.mean([scores[name] for name in family.role.joins], axis=0)
                gain = losses[best] - probe_loss(joined, labels)
                if gain > _GAIN_WORTH_JOINING and (learner := self._available(family)):
                    return learner, [f"{sample} {' or '.join(family.role.joins)} alone"]
        return learners[best], [f"{sample} {' or '.join(sorted(losses.keys() - {best}))}"]

    def _preferred(self) -> Iterator[tuple[Family, Learner]]:
        """The families whose weights can be had, in order of preference."""
        ranked = [family for family in self._families if family.role.preference is not None]
        for family in sorted(ranked, key=lambda family: family.role.preference or 0):
            if learner := self._available(family):
                yield family, learner
        names = ", ".join(family.name for family in self._families)
        raise InputError(f"No model suits these files by default. Name one of: {names}.")

    def _available(self, family: Family) -> Learner | None:
        if family.name in self._unavailable:
            return None
        try:
            return self._task.learner(family.name)
        except DownloadError as error:
            self._unavailable.add(family.name)
            progress.note(f"Going without {family.name}. {error}")
            return None

    def _first_that_suits(self, training: np.ndarray) -> tuple[Learner, list[str]]:
        reasons: list[str] = []
        preferred = self._preferred()
        while True:
            family, learner = next(preferred)
            if family.role.looks_for is None:
                return learner, reasons
            shares = _shares_found(learner, training, f"Looking for {family.role.looks_for}")
            files = f"the {self._task.kind.name}s looked at"
            reasons.append(f"{family.role.looks_for} is in {np.mean(shares):.0%} of {files}")
            # One class may stand for "nothing there".
            others = sorted(shares)[1:] if len(shares) > 2 else shares
            if np.mean(others) >= _MIN_SHARE_FOUND and min(others) > _MIN_SHARE_IN_A_CLASS:
                return learner, reasons

    def _score(self, learner: Learner, training: np.ndarray) -> OutOfFold | None:
        return predict_out_of_fold(learner, training, self._task.options.epochs)

    def _if_clearly_better(
        self, rival: Learner, first: Learner, scores: OutOfFold, training: np.ndarray
    ) -> Selection | None:
        theirs = self._score(rival, training)
        if theirs is None:
            return None
        ours = np.isin(theirs.indices, scores.indices[scores.is_right])
        wins, losses = (theirs.is_right & ~ours).sum(), (ours & ~theirs.is_right).sum()
        # A one-sided sign test, so that luck on a few files does not decide.
        if wins - losses <= ndtri(_CONFIDENCE) * np.sqrt(wins + losses):
            return None
        reason = (
            f"it gets {theirs.accuracy:.0%} right on a block held out of the training files, "
            f"and {first.parts.family_name} {ours.mean():.0%}"
        )
        return _explained(Selection(rival, out_of_fold=theirs), [reason])


def _explained(selection: Selection, reasons: list[str]) -> Selection:
    name = selection.learner.parts.family_name
    return replace(selection, reason=f"Chose {name}: {'; '.join(reasons)}.")


def _shares_found(learner: Learner, training: np.ndarray, title: str) -> list[float]:
    """For each class, the share of some of its files in which the encoder finds its subject."""
    labels = learner.labels[training]
    count = max(_MIN_PROBES_IN_A_CLASS, _FILES_TO_PROBE // len(np.unique(labels)))
    probes = [evenly_spaced(training[labels == label], count) for label in np.unique(labels)]
    learner.features.compute(np.concatenate(probes), title)
    return [1 - float(learner.features.is_empty(indices).mean()) for indices in probes]
