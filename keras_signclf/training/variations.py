"""Adding what use will bring to the training examples: worse copies, and inputs of no class."""

import numpy as np

from ..core.example import is_background
from ..core.sampling import balanced_sample
from ..kinds import KINDS
from .features import NO_EXAMPLE, Features

# What the copies of some examples teach about noise holds for all others too.
_COPIES_OF_AN_EXAMPLE, _MAX_COPIES = 3, 1200
_NEGATIVES_FOR_AN_EXAMPLE, _MAX_NEGATIVES = 8, 900
_MAX_SAMPLED = 300


def add_variations(features: Features, training: np.ndarray, seed: int) -> None:
    """Makes the `variations` and `negatives` of `features` from the `training` examples alone."""
    data = features.data
    labels = np.array([example.label for example in data.examples])
    is_behind = np.array([is_background(label) for label in labels])
    backgrounds = training[is_behind[training]].tolist()
    if features.varied_with == backgrounds:
        return
    features.varied_with = backgrounds
    has_subject = [not data.input.missing_subject(data.arrays[i], False) for i in training]
    usable = training[has_subject]
    foreground = usable[~is_behind[usable]]
    if not len(foreground):
        return
    conditions = KINDS[data.input.kind].conditions(
        data.input,
        data.arrays.select(balanced_sample(foreground, labels[foreground], _MAX_SAMPLED)),
        data.arrays.select(usable[is_behind[usable]]),
    )
    if conditions is None:
        return

    count = min(_COPIES_OF_AN_EXAMPLE * len(usable), round(_MAX_COPIES * conditions.budget))
    repeated = np.tile(usable, min(_COPIES_OF_AN_EXAMPLE, -(-count // len(usable))))
    copied = balanced_sample(repeated, labels[repeated], count)
    count = min(_NEGATIVES_FOR_AN_EXAMPLE * len(usable), round(_MAX_NEGATIVES * conditions.budget))
    origins = np.concatenate([copied, np.full(count, NO_EXAMPLE)])

    def make(number: int) -> np.ndarray:
        random = np.random.default_rng([seed, number])
        if origins[number] == NO_EXAMPLE:
            return conditions.negative(random)
        return conditions.varied(data.arrays[origins[number]], random)

    added = features.append(features.rows_for(range(len(origins)), make, "Adding noise"), origins)
    features.variations, features.negatives = np.split(added, [len(copied)])
