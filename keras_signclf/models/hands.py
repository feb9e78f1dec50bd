"""A hand-sign model on the frozen networks of MediaPipe Hands."""

import keras
from keras import layers, ops

from ..kinds.inputs import ImageInput
from ..layers import Normalize255
from ..layers.bone_angles import NUM_ANGLES, AppendBoneAngles
from ..layers.hand_features import NUM_DIRECTIONS, NUM_DISTANCES, NUM_POOLED, HandFeatures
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
    describe = HandFeatures(_in_soft_light(hand_network(hand)), palm_network(palm))
    features = AppendBoneAngles()(describe(Normalize255(dtype="float32")(inputs)))
    backbone = keras.Model(inputs, features, name=FROZEN)
    # Small shares carry over best to other cameras and hands.
    blocks = (NUM_POOLED, 0.05), (NUM_DISTANCES, 0.05), (NUM_DIRECTIONS, 0.01), (NUM_ANGLES, 0.05)
    importance = shares(classes, *blocks)
    options = {"dropout": dropout, "learning_rate": learning_rate, "weight_decay": weight_decay}
    return with_head(backbone, classes, spec, "hand_pretrained", importance, **options)


def _in_soft_light(network: keras.Model) -> keras.Model:
    """Lifts shadows and smooths JPEG fringes, which the network can take for more fingers."""
    pictures = keras.Input(network.input_shape[1:])
    lifted = ops.sqrt(ops.relu(pictures) + 1e-3)
    return keras.Model(pictures, network(layers.AveragePooling2D(3, 1, "same")(lifted)))
