"""A hand-sign model on the frozen networks of MediaPipe Hands."""

import keras

from ..layers import Normalize255
from ..layers.hand_features import NUM_DIRECTIONS, NUM_DISTANCES, NUM_POOLED, HandFeatures
from ..media.inputs import ImageInput
from .assembly import FROZEN, Classes
from .head import shares, with_head
from .mediapipe import hand_network, palm_network
from .weights import HAND, PALM, wants_pretrained


def hand_pretrained(
    classes: Classes = 6,
    *,
    image_size: int = 320,
    dropout: float = 0.1,
    learning_rate: float = 2.0,
    weight_decay: float = 1e-3,
    weights: str | None = "pretrained",
) -> keras.Model:
    """Finds one hand, left or right and anywhere in the frame, and classifies its sign.

    Every class gets the same probability when there is no hand. `weights=None` downloads nothing.
    """
    spec = ImageInput.square(image_size, needs_hand=True)
    hand, palm = (HAND.path(), PALM.path()) if wants_pretrained(weights) else (None, None)
    inputs = keras.Input(spec.shape, name="pixels")
    describe = HandFeatures(hand_network(hand), palm_network(palm))
    backbone = keras.Model(inputs, describe(Normalize255(dtype="float32")(inputs)), name=FROZEN)
    importance = shares((NUM_POOLED, 1), (NUM_DISTANCES, 1), (NUM_DIRECTIONS, 0.2))
    options = {"dropout": dropout, "learning_rate": learning_rate, "weight_decay": weight_decay}
    return with_head(backbone, classes, spec, "hand_pretrained", importance, **options)
