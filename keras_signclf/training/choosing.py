"""`model="auto"`: picking a model from the training data alone."""

from dataclasses import dataclass, replace

import keras
import numpy as np

from ..core import progress
from ..core.errors import DownloadError
from .fitting import Rehearsal, rehearse
from .job import Candidate, Job
from .learner import Learner

_PREFERENCE = {
    "sound": ("audio_pretrained", "audio_resnet"),
    "picture": ("hand_pretrained", "image_pretrained", "image_resnet"),
}
# Tried only when the first choice does poorly: each takes longer and usually loses.
_RIVALS = {
    "audio_pretrained": "audio_resnet",
    "audio_combined": "audio_resnet",
    "hand_pretrained": "image_finetuned",
    "image_pretrained": "image_finetuned",
}
_GOOD_ENOUGH, _HARD_TO_BETTER = 0.9, 0.98
_PHOTOS_TO_PROBE, _MIN_SHARE_OF_HANDS = 96, 0.7


@dataclass(frozen=True)
class Choice:
    candidate: Candidate
    learner: Learner
    reason: str | None = None
    rehearsal: Rehearsal | None = None

    @property
    def accuracy(self) -> float:
        return float(self.rehearsal.is_right.mean()) if self.rehearsal else np.nan

    @property
    def loss(self) -> float:
        return self.rehearsal.loss if self.rehearsal else np.inf


def first_candidate(job: Job, model: str | keras.Model) -> Candidate:
    """The model asked for, or for "auto" the preferred one whose weights can be had."""
    if model != "auto":
        return job.candidate(model)
    return _first_available(job, _PREFERENCE[job.examples[0].kind])


def choose(job: Job, model: str | keras.Model, first: Candidate, training: np.ndarray) -> Choice:
    if model != "auto":
        return Choice(first, first.learner(job.seed))
    candidate, reasons = first, []
    if first.model.name == "hand_pretrained":
        share, shows_hands = _look_for_hands(first, training)
        reasons.append(f"a hand is in {share:.0%} of the photos looked at")
        if not shows_hands:
            candidate = _first_available(job, _PREFERENCE["picture"][1:])
    if (name := candidate.model.name) not in _RIVALS:
        reason = f"Chose {name}: it needs no pretrained weights."
        return Choice(candidate, candidate.learner(job.seed), reason)
    choice = _rehearsed(job, candidate, training)
    if choice.rehearsal is None:
        return replace(choice, reason=f"Chose {name}: it needs the fewest files.")
    can_gain = name == "audio_pretrained" and choice.accuracy < _HARD_TO_BETTER
    if can_gain and (larger := _if_available(job, "audio_combined")):
        # Loss tells two alike models apart on fewer files than accuracy does.
        choice, other = sorted([choice, _rehearsed(job, larger, training)], key=lambda c: c.loss)
        name = choice.candidate.model.name
        reasons.append(f"it fits better than {other.candidate.model.name}")
    reasons.append(f"it gets {choice.accuracy:.0%} right on blocks held out of the training files")
    if choice.accuracy < _GOOD_ENOUGH and (rival := _if_available(job, _RIVALS[name])):
        if better := _if_clearly_better(_rehearsed(job, rival, training), choice):
            return better
        reasons.append(f"{_RIVALS[name]} is not clearly better")
    return replace(choice, reason=f"Chose {name}: {'; '.join(reasons)}.")


def _rehearsed(job: Job, candidate: Candidate, training: np.ndarray) -> Choice:
    learner = candidate.learner(job.seed)
    return Choice(candidate, learner, rehearsal=rehearse(learner, training, job.epochs))


def _if_available(job: Job, name: str) -> Candidate | None:
    try:
        return job.candidate(name)
    except DownloadError as error:
        progress.note(f"Going without {name}. {error}")
        return None


def _first_available(job: Job, names: tuple[str, ...]) -> Candidate:
    available = filter(None, (_if_available(job, name) for name in names[:-1]))
    return next(available, None) or job.candidate(names[-1])


def _look_for_hands(candidate: Candidate, training: np.ndarray) -> tuple[float, bool]:
    """The share of some photos that show a hand, and whether the classes are hand signs."""
    features, names = candidate.features, candidate.options["classes"]
    labels, count = features.data.labels(names)[training], max(4, _PHOTOS_TO_PROBE // len(names))
    members = [training[labels == label] for label in np.unique(labels)]
    probes = [indices[:: -(-len(indices) // count)] for indices in members]
    features.compute(np.concatenate(probes), "Looking for hands")
    shares = sorted(np.mean([not features.is_empty(i) for i in indices]) for indices in probes)
    # One class may stand for "no sign".
    signs = shares[1:] if len(shares) > 2 else shares
    shows_hands = bool(np.mean(signs) >= _MIN_SHARE_OF_HANDS and min(signs) > 0.5)
    return float(np.mean(shares)), shows_hands


def _if_clearly_better(rival: Choice, first: Choice) -> Choice | None:
    if not rival.rehearsal or not first.rehearsal:
        return None
    theirs = rival.rehearsal.is_right
    ours = np.isin(rival.rehearsal.indices, first.rehearsal.indices[first.rehearsal.is_right])
    wins, losses = (theirs & ~ours).sum(), (ours & ~theirs).sum()
    # A one-sided sign test at 5%, so that luck on a few files does not decide.
    if wins - losses <= 1.64 * np.sqrt(wins + losses):
        return None
    reason = (
        f"Chose {rival.candidate.model.name}: it gets {theirs.mean():.0%} right on a block held "
        f"out of the training files, and {first.candidate.model.name} {ours.mean():.0%}."
    )
    return replace(rival, reason=reason)
