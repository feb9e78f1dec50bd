"""Teaching a trained model to answer "unknown", with no examples of unknown inputs.

Each class in turn stands in for them: it is scored by a fit that has not seen it. The threshold
lies between those scores and the scores of held-out blocks of the known classes.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, softmax

from ..core.example import Stretch, is_background
from ..core.sampling import balanced_sample
from ..kinds import KINDS
from ..layers.answer import Familiarity, known_share
from ..sources.folds import block_folds
from .features import NO_EXAMPLE, Features
from .learner import Learner
from .out_of_fold import OutOfFold
from .radial_basis import NO_CLASS, RadialBasis
from .statistics import relevance_scaling

_MAX_EXAMPLES, _MAX_HELD_OUT = 1500, 400
_NUM_CENTRES, _MAX_CENTRE_VALUES = (128, 256), 2_500_000
_NUM_FOLDS, _NUM_CLASS_GROUPS = 4, 5
_KNOWN_WEIGHT = 3  # Turning away a right answer is this much worse than naming an unknown.
_SCORE_NOISE = 0.03
_MAX_THRESHOLD = 0.85
_SHARE_CONFUSED, _CONFUSIONS_BY_CHANCE = 0.05, 3
_SHARE_TOO_ALIKE = 0.25
_SHARE_UNDECIDED, _UNKNOWN_THRESHOLDS = 0.02, (0.5, 0.98)
_SHARE_OF_FALSE_WINDOWS, _EVENT_MARGIN = 0.002, 0.13
_SHARES_OF_MISSED_WINDOWS = (0.15, 0.3)  # Of noisy ones. An event has several chances.
_MAX_EVENT_THRESHOLD, _SHARE_DECIDED = 0.98, 0.75


@dataclass(frozen=True)
class _Rows:
    """The rows that the familiarity is fitted and judged on.

    Attributes:
        indices: In the features.
        labels: `NO_CLASS` for noise and background.
        folds: The block that each is held out in, or -1.
        is_used: Whether it may be learned from.
        is_judged: Whether it is an example that its features' network has not learned by heart.
        is_varied: Whether it is a varied copy of an example.
    """

    indices: np.ndarray
    labels: np.ndarray
    folds: np.ndarray
    is_used: np.ndarray
    is_judged: np.ndarray
    is_varied: np.ndarray


def fit_unknowns(learner: Learner, training: np.ndarray, out_of_fold: OutOfFold) -> None:
    """Gives the model its `Familiarity`, and the thresholds of `predict` and `scan`."""
    if learner.parts.answer_features is None:
        return
    parts, features = learner.parts, learner.embeddings(training)
    num_classes = len(parts.description.class_names)
    rows = _choose_rows(learner, features, training, out_of_fold.indices)
    is_known = rows.labels != NO_CLASS
    if not (is_known & rows.is_judged).any():
        return
    taught = rows.indices[rows.is_used & (features.origins[rows.indices] != NO_EXAMPLE)]
    mean, scale = relevance_scaling(features, taught, learner.labels, parts.familiarity_weights)
    columns = np.flatnonzero(scale).astype(np.int32)
    mean, scale = mean[columns], scale[columns]
    vectors = np.concatenate([chunk[:, columns] for _, chunk in features.chunks(rows.indices)])
    vectors -= mean
    vectors *= scale
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)[:, None]
    num_centres = int(np.clip(_MAX_CENTRE_VALUES / vectors.shape[1], *_NUM_CENTRES))
    basis = RadialBasis(vectors, rows.labels, num_classes, num_centres)

    rows = _without_noise_like_a_class(basis, rows, features)
    held_out = basis.scores_held_out(rows.folds, rows.is_used)
    credit = _credit(held_out[rows.is_judged & is_known], rows.labels[rows.is_judged & is_known])
    is_right = rows.is_judged & (held_out.argmax(axis=1) == rows.labels)
    scores = (held_out @ credit).max(axis=1)
    max_lost = KINDS[features.data.input.kind].max_share_turned_away
    threshold = _best_threshold(scores[is_right], _unknown_scores(basis, rows, scores), max_lost)

    solution = basis.fit(rows.is_used)
    arrays = (mean, scale, vectors.T @ solution.members, solution.weights @ credit, threshold)
    parts.answer.familiarity = Familiarity(
        columns, *(np.asarray(each, np.float32) for each in arrays)
    )
    is_negative = (
        rows.is_used & ~is_known & (rows.folds >= 0) & ~_is_beside_an_event(features, rows)
    )
    is_heard = rows.is_varied & is_known & (rows.folds >= 0)
    probabilities = softmax(out_of_fold.logits / parts.description.temperature, axis=1)
    evenness = num_classes * probabilities.min(axis=1)
    parts.describe(
        unknown_threshold=_unknown_threshold(evenness),
        event_threshold=_event_threshold(
            scores[is_heard], scores[is_negative], threshold, evenness
        ),
    )


def _choose_rows(
    learner: Learner, features: Features, training: np.ndarray, judged: np.ndarray
) -> _Rows:
    labels = learner.labels
    outside = np.setdiff1d(judged, training)
    outside = balanced_sample(outside, labels[outside], _MAX_HELD_OUT)
    examples = np.concatenate([balanced_sample(training, labels[training], _MAX_EXAMPLES), outside])
    features.compute(examples)
    indices = np.concatenate([examples, features.variations_of(training), features.negatives])
    origins = features.origins[indices]
    is_noise, is_example = origins == NO_EXAMPLE, origins == indices

    fold_of_example = np.full(len(labels), -1)
    for number, fold in enumerate(block_folds(features.data, training, _NUM_FOLDS)):
        fold_of_example[fold] = number
    fold_of_example[outside] = _NUM_FOLDS
    names = learner.parts.description.class_names
    is_no_class = is_noise | np.array(list(map(is_background, names)))[labels[origins]]
    return _Rows(
        indices,
        labels=np.where(is_no_class, NO_CLASS, labels[origins]),
        folds=np.where(is_noise, indices % _NUM_FOLDS, fold_of_example[origins]),
        is_used=~np.isin(indices, outside),
        is_judged=np.isin(indices, judged) & (fold_of_example[origins] >= 0),
        is_varied=~is_example & ~is_noise,
    )


def _without_noise_like_a_class(basis: RadialBasis, rows: _Rows, features: Features) -> _Rows:
    """Made-up noise can happen to be a class: hiss is rain, and a babble of shots is gunfire."""
    is_noise, is_known = features.origins[rows.indices] == NO_EXAMPLE, rows.labels != NO_CLASS
    if not is_noise.any():
        return rows
    scores = basis.scores_held_out(rows.folds, rows.is_used & ~is_noise).max(axis=1)
    limit = np.quantile(scores[rows.is_judged & is_known], _SHARE_TOO_ALIKE)
    return replace(rows, is_used=rows.is_used & ~(is_noise & (scores > limit)))


def _credit(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """How much each class's score counts for each other class, (classes, classes).

    A shot that could be of either of two rifles is no less a shot.
    """
    counts = np.zeros((scores.shape[1],) * 2)
    np.add.at(counts, (labels, scores.argmax(axis=1)), 1)
    counts += counts.T
    shares = (counts - _CONFUSIONS_BY_CHANCE) / np.maximum(counts.sum(axis=0), 1)
    return np.maximum(np.clip(shares / _SHARE_CONFUSED, 0, 1), np.eye(len(counts)))


def _unknown_scores(basis: RadialBasis, rows: _Rows, held_out: np.ndarray) -> np.ndarray:
    """Of classes that a fit has not seen. With only one class, of held-out background."""
    is_known = rows.labels != NO_CLASS
    classes = np.unique(rows.labels[is_known])
    if len(classes) < 2:
        return held_out[~is_known]
    groups = np.where(is_known, np.searchsorted(classes, rows.labels) % _NUM_CLASS_GROUPS, -1)
    scores = basis.scores_held_out(groups, rows.is_used)
    return scores.max(axis=1)[is_known & ~rows.is_varied]


def _best_threshold(known: np.ndarray, unknown: np.ndarray, max_lost: float) -> float:
    """Scores count as blurred, which puts the threshold in the middle of any gap between them."""
    if not len(known):
        return 0.0
    highest = np.clip(np.quantile(known, max_lost), 0, _MAX_THRESHOLD)
    candidates = np.linspace(0, highest, 200)[:, None]
    lost = expit((candidates - known) / _SCORE_NOISE).mean(axis=1)
    let_through = expit((unknown - candidates) / _SCORE_NOISE).mean(axis=1)
    return float(candidates[(_KNOWN_WEIGHT * lost + let_through).argmin(), 0])


def _unknown_threshold(evenness: np.ndarray) -> float:
    """A half, unless known inputs leave the classes so even that they would pass for unknown."""
    return float(np.clip(np.quantile(evenness, 1 - _SHARE_UNDECIDED), *_UNKNOWN_THRESHOLDS))


def _is_beside_an_event(features: Features, rows: _Rows) -> np.ndarray:
    """Such a window of background may score high, and yet raise no false alarm."""
    sources = [features.data.examples[origin].source for origin in features.origins[rows.indices]]
    overlaps = [isinstance(source, Stretch) and bool(source.overlaps()) for source in sources]
    return np.array(overlaps) & (features.origins[rows.indices] != NO_EXAMPLE)


def _event_threshold(
    heard: np.ndarray, negative: np.ndarray, threshold: float, evenness: np.ndarray
) -> float | None:
    """A recording has thousands of windows, so it needs a stricter threshold than one clip."""
    if not (len(heard) and len(negative)):
        return None
    quiet = np.quantile(negative, 1 - _SHARE_OF_FALSE_WINDOWS)
    # Real sound comes closer to a class than made-up noise does, however far off that stays.
    score = np.clip(quiet + _EVENT_MARGIN, *np.quantile(heard, _SHARES_OF_MISSED_WINDOWS))
    share = min(known_share(score, threshold, expit), _MAX_EVENT_THRESHOLD)
    # A head that is never sure of the class holds the confidence down, and more so in noise.
    return round(float(share * (1 - np.quantile(evenness, _SHARE_DECIDED)) ** 2), 4)
