"""A model for moving signs on the frozen networks of MediaPipe Hands."""

import keras

from ...kinds.picture.input import ImageSize
from ...kinds.video.input import VideoInput
from ...layers.hand_motion import PATH_SIZE
from ...layers.moving_hands import MovingHands
from ..assembly import Classes, names_of
from ..encoders.mediapipe import MOVING_FAMILIARITY_BLOCKS, POSE_BLOCKS, find_hands
from ..family import Role, register_family
from ..head import HEAD_RECIPE, HEAD_SEARCH, block_scales, with_head
from ..parts import FROZEN

_PATH_SHARE, _PATH_SHARE_IN_FAMILIARITY = 0.02, 0.04
_TERM_SHARES = (1, 0.5, 0.25)


@register_family(
    kind=VideoInput.kind, recipe=HEAD_RECIPE, search=HEAD_SEARCH, role=Role(preference=1)
)
def hand_motion(
    classes: Classes = 6,
    *,
    num_frames: int = 8,
    image_size: ImageSize = 320,
    dropout: float = 0.1,
    learning_rate: float = 2.0,
    weight_decay: float = 1e-3,
    weights: str | None = "pretrained",
) -> keras.Model:
    """Finds one or two hands in each frame of a video, and classifies their movement.

    The head sees the hands' shapes, their path, and the order of both. Frames with no hand are
    passed over, and every class gets the same probability when no frame has one. `train` also
    teaches it to leave out an idle second hand.

    Args:
        classes: Their number, or their names in the order of the outputs.
        num_frames: How many frames the model takes of each video.
        image_size: The side of each frame, which is square, in pixels.
        dropout: The share of the last features that is dropped in training.
        learning_rate: That of SGD with momentum. It is high because the features are scaled down.
        weight_decay: Of the head.
        weights: "pretrained", which downloads them once, or None for random ones.

    Returns:
        A compiled model from pixels in 0..255, (batch, frames, height, width, 3), to probabilities,
        (batch, classes).

    Raises:
        InputError: If there are fewer than two classes, a size is out of range, or the weights
            cannot be had.

    Examples:
        >>> ksc.models.hand_motion(["hello", "thanks"], weights=None).input_shape
        (None, 8, 320, 320, 3)
    """
    spec = VideoInput.sized(num_frames, image_size, needs_hand=True)
    inputs = keras.Input(spec.shape, name="frames")
    features = MovingHands(len(names_of(classes)))(find_hands(inputs, weights))
    backbone = keras.Model(inputs, features, name=FROZEN)
    return with_head(
        backbone,
        classes,
        spec,
        "hand_motion",
        block_scales(classes, *_for_each_term(POSE_BLOCKS, _PATH_SHARE)),
        dropout=dropout,
        learning_rate=learning_rate,
        weight_decay=weight_decay,
        can_find_nothing=True,
        familiarity_blocks=_for_each_term(MOVING_FAMILIARITY_BLOCKS, _PATH_SHARE_IN_FAMILIARITY),
    )


def _for_each_term(pose: list[tuple[int, float]], path_share: float) -> list[tuple[int, float]]:
    blocks = [*pose, (PATH_SIZE, path_share)]
    return [(size, share * term) for term in _TERM_SHARES for size, share in blocks]
