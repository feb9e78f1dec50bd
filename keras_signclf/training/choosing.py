"""`model="auto"`: picking a model from the training data alone."""

from dataclasses import dataclass

import keras
import numpy as np

from .. import progress
from ..errors import DownloadError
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
    "hand_pretrained": "image_finetuned",
    "image_pretrained": "image_finetuned",
}
_GOOD_ENOUGH = 0.9
_PHOTOS_TO_PROBE, _MIN_SHARE_OF_HANDS = 96, 0.7


@dataclass(frozen=True)
class Choice:
    candidate: Candidate
    learner: Learner
    reason: str | None = None
    rehearsal: Rehearsal | None = None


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
    name, learner = candidate.model.name, candidate.learner(job.seed)
    if name not in _RIVALS:
        return Choice(candidate, learner, f"Chose {name}: it needs no pretrained weights.")
    rehearsal = rehearse(learner, training, job.epochs)
    if rehearsal is None:
        return Choice(candidate, learner, f"Chose {name}: it needs the fewest files.")
    accuracy = rehearsal.is_right.mean()
    reasons.append(f"it gets {accuracy:.0%} right on blocks held out of the training files")
    if accuracy < _GOOD_ENOUGH and (rival := _try_rival(job, name, training, rehearsal)):
        if rival.reason:
            return rival
        reasons.append(f"{_RIVALS[name]} is not clearly better")
    return Choice(candidate, learner, f"Chose {name}: {', and '.join(reasons)}.", rehearsal)


def _first_available(job: Job, names: tuple[str, ...]) -> Candidate:
    for name in names[:-1]:
        try:
            return job.candidate(name)
        except DownloadError as error:
            progress.note(f"Going without {name}. {error}")
    return job.candidate(names[-1])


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


def _try_rival(job: Job, name: str, training: np.ndarray, own: Rehearsal) -> Choice | None:
    """The rival of `name`, with a reason to choose it only if it is clearly better."""
    try:
        candidate = job.candidate(_RIVALS[name])
    except DownloadError as error:
        progress.note(f"Going without {_RIVALS[name]}. {error}")
        return None
    learner = candidate.learner(job.seed)
    if (other := rehearse(learner, training, job.epochs)) is None:
        return None
    ours = np.isin(other.indices, own.indices[own.is_right])
    wins, losses = (other.is_right & ~ours).sum(), (ours & ~other.is_right).sum()
    # A one-sided sign test at 5%, so that luck on a few files does not decide.
    if wins - losses <= 1.64 * np.sqrt(wins + losses):
        return Choice(candidate, learner)
    reason = (
        f"Chose {_RIVALS[name]}: it gets {other.is_right.mean():.0%} right on a block held out of "
        f"the training files, and {name} {ours.mean():.0%}."
    )
    return Choice(candidate, learner, reason, other)
