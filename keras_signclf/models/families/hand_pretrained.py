"""A hand-sign model on the frozen networks of MediaPipe Hands."""

import keras
from keras import layers, ops

from ...core.errors import InputError
from ...kinds.picture.input import ImageInput, ImageSize
from ...layers import Normalize255
from ...layers.bone_angles import NUM_ANGLES, AppendBoneAngles
from ...layers.hand_features import NUM_DIRECTIONS, NUM_DISTANCES, NUM_POOLED, HandFeatures
from ..assembly import Classes
from ..encoders.mediapipe import HAND, PALM, hand_network, palm_network
from ..family import Role, register_family
from ..head import HEAD_RECIPE, HEAD_SEARCH, block_scales, with_head
from ..parts import FROZEN


@register_family(
    kind=ImageInput.kind,
    recipe=HEAD_RECIPE,
    search=HEAD_SEARCH,
    role=Role(preference=1, looks_for="a hand"),
)
def hand_pretrained(
    classes: Classes = 6,
    *,
    image_size: ImageSize = 320,
    dropout: float = 0.1,
    learning_rate: float = 2.0,
    weight_decay: float = 1e-3,
    weights: str | None = "pretrained",
) -> keras.Model:
    """Finds one hand, left or right and anywhere in the frame, and classifies its sign.

    Every class gets the same probability when there is no hand.

    Args:
        classes: Their number, or their names in the order of the outputs.
        image_size: The side of the input, which is square, in pixels.
        dropout: The share of the last features that is dropped in training.
        learning_rate: That of SGD with momentum. It is high because the features are scaled down.
        weight_decay: Of the head.
        weights: "pretrained", which downloads them once, or None for random ones.

    Returns:
        A compiled model from pixels in 0..255, (batch, height, width, 3), to probabilities, (batch,
        classes).

    Raises:
        InputError: If there are fewer than two classes, a size is out of range, or the weights
            cannot be had.

    Examples:
        >>> ksc.models.hand_pretrained(["fist", "five"], weights=None).input_shape
        (None, 320, 320, 3)
    """
    spec = ImageInput.sized(image_size, needs_hand=True)
    if spec.height != spec.width:
        raise InputError(f"Expected a square `image_size` for a hand model, got {image_size}.")
    hand, palm = HAND.path_if(weights), PALM.path_if(weights)
    inputs = keras.Input(spec.shape, name="pixels")
    describe = HandFeatures(_in_soft_light(hand_network(hand)), palm_network(palm))
    features = AppendBoneAngles()(describe(Normalize255(dtype="float32")(inputs)))
    backbone = keras.Model(inputs, features, name=FROZEN)
    # Small shares carry over best to other cameras and hands.
    scales = block_scales(
        classes,
        (NUM_POOLED, 0.05),
        (NUM_DISTANCES, 0.05),
        (NUM_DIRECTIONS, 0.01),
        (NUM_ANGLES, 0.05),
    )
    return with_head(
        backbone,
        classes,
        spec,
        "hand_pretrained",
        scales,
        dropout=dropout,
        learning_rate=learning_rate,
        weight_decay=weight_decay,
        can_find_nothing=True,
    )


def _in_soft_light(network: keras.Model) -> keras.Model:
    """Lifts shadows and smooths JPEG fringes, which the network can take for more fingers."""
    pictures = keras.Input(network.input_shape[1:])
    lifted = ops.sqrt(ops.relu(pictures) + 1e-3)
    return keras.Model(pictures, network(layers.AveragePooling2D(3, 1, "same")(lifted)))
