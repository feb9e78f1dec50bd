"""Resuming a search directory of format 1 or 2.

Its record leaves out the training files that had nothing to classify. For photos, that was up to
an earlier way of finding a hand.
"""

from dataclasses import replace

import keras

from ..layers.hand_features import HandFeatures
from ..layers.normalize_255 import Normalize255
from ..sources.splits import Split
from ..training.features import Features
from ..training.learner import Learner
from ..training.out_of_fold import learnable


def as_recorded_in_format_2(learner: Learner, sides: Split) -> Split:
    """The split that such a directory has the digest of."""
    if finder := learner.parts.hand_finder:
        pixels = keras.Input(learner.features.data.input.shape)
        describe = HandFeatures(finder.hand_network, finder.palm_network)
        network = keras.Model(pixels, describe(Normalize255()(pixels)))
        learner = replace(learner, features=Features(learner.parts, learner.features.data, network))
    return replace(sides, training=learnable(learner, sides.training))
