"""A hand-sign model on the frozen networks of MediaPipe Hands."""

from functools import partial

import keras

from ...core.hand import NUM_HANDS, SIGHTING_SIZE
from ...kinds.picture.input import ImageInput, ImageSize
from ...kinds.picture.sizing import sizes_from_pictures
from ...layers.signing_hands import SigningHands
from ..assembly import Classes, names_of
from ..encoders.mediapipe import FAMILIARITY_BLOCKS, POSE_BLOCKS, find_hands
from ..family import Role, register_family
from ..head import HEAD_RECIPE, HEAD_SEARCH, block_scales, with_head
from ..parts import FROZEN


@register_family(
    kind=ImageInput.kind,
    recipe=HEAD_RECIPE,
    search=HEAD_SEARCH,
    sizes=partial(sizes_from_pictures, smallest=320, largest=512),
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
    """Finds one or two hands anywhere in a photo, and classifies their sign.

    Left-handed signers and mirrored cameras get the same answer. After `train`, an idle second
    hand is left out. Every class gets the same probability when there is no hand.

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
    inputs = keras.Input(spec.shape, name="pixels")
    features = SigningHands(len(names_of(classes)))(find_hands(inputs, weights))
    backbone = keras.Model(inputs, features, name=FROZEN)
    sightings = (NUM_HANDS * SIGHTING_SIZE, 0)  # They are for `predict`, and count for nothing.
    scales = block_scales(classes, *POSE_BLOCKS, sightings)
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
        familiarity_blocks=[*FAMILIARITY_BLOCKS, sightings],
    )
