"""The two networks of Google's MediaPipe Hands, in stock Keras layers."""

from pathlib import Path

import keras
from keras import layers, ops

from ...core.errors import InputError
from ...core.hand import NUM_LANDMARKS
from ...layers.backend import Tensor
from ...layers.hand_finder import LOOK_SIZE, HandFinder
from ...layers.hand_pose import GEOMETRY_SIZES
from .litert_weights import Loader
from .weights import Weights

HAND = Weights.from_mediapipe(
    "hand_landmark_full.tflite",
    "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
    generation=1661875760968579,
    newer_folder="modules/hand_landmark",
    newer_generation=1782183530499255,
)
PALM = Weights.from_mediapipe(
    "palm_detection_full.tflite",
    "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    generation=1662745358034050,
    newer_folder="modules/palm_detection",
    newer_generation=1782183635662937,
)
# Each stage's expansion, filters, kernel size, stride and number of blocks.
_HAND_STAGES = (
    (4, 24, 3, 2, 1),
    (6, 24, 3, 1, 1),
    (6, 40, 5, 2, 2),
    (6, 80, 3, 2, 3),
    (6, 112, 5, 1, 3),
    (6, 192, 5, 2, 4),
)
_NUM_POOLED = 1152
# Inner blocks see which finger lies over which, where the landmarks hardly differ.
_BLOCKS_POOLED = (6, 9)
# The runs of features in `hand_pose`: the network's three, and then those of the geometry.
_POSE_SIZES = (_NUM_POOLED, 4 * 480, 4 * 672, *GEOMETRY_SIZES)
# Small shares carry over best to other cameras and hands.
_SHARES = (0.03, 0.015, 0.015, 0.06, 0.06, 0.007, 0.005, 0.02)
# The inner blocks also follow the camera, and the directions the side: both would turn people away.
_FAMILIARITY_SHARES = (0.05, 0, 0, 0.05, 0.05, 0, 0, 0.02)
# For moving signs, the angles between the bones let more unknown ones through.
_MOVING_FAMILIARITY_SHARES = (0.05, 0, 0, 0.05, 0, 0, 0, 0.02)
POSE_BLOCKS = list(zip(_POSE_SIZES, _SHARES, strict=True))
FAMILIARITY_BLOCKS = list(zip(_POSE_SIZES, _FAMILIARITY_SHARES, strict=True))
MOVING_FAMILIARITY_BLOCKS = list(zip(_POSE_SIZES, _MOVING_FAMILIARITY_SHARES, strict=True))


def find_hands(pixels: Tensor, weights: str | None) -> Tensor:
    """The output of `HandFinder` for square pictures or frames in 0..255."""
    if pixels.shape[-3] != pixels.shape[-2]:
        raise InputError(f"Expected a square `image_size` for hands, got {pixels.shape[-3:-1]}.")
    hand, palm = HAND.path_if(weights), PALM.path_if(weights)
    networks = _in_soft_light(hand_network(hand)), palm_network(palm)
    return HandFinder(*networks, looks_past_hanging_hands=True)(pixels)


def hand_network(path: Path | None) -> keras.Model:
    """From (224, 224, 3) in 0..1 to features, landmarks, world landmarks, presence, handedness."""
    apply = Loader(path)

    def depthwise(x: Tensor, size: int, strides: int = 1) -> Tensor:
        return apply(layers.DepthwiseConv2D(size, strides, "same", activation="relu6"), x)

    def expand(x: Tensor, filters: int) -> Tensor:
        return apply(layers.Conv2D(filters, 1, activation="relu6"), x)

    inputs = keras.Input((LOOK_SIZE, LOOK_SIZE, 3))
    x = apply(layers.Conv2D(24, 3, 2, "same", activation="relu6"), inputs)
    x = depthwise(x, 3)
    x = apply(layers.Conv2D(16, 1), x)
    widened = []
    for expansion, filters, size, strides, num_blocks in _HAND_STAGES:
        for block in range(num_blocks):
            y = depthwise(expand(x, expansion * x.shape[-1]), size, 1 if block else strides)
            widened.append(y)
            y = apply(layers.Conv2D(filters, 1), y)
            x = layers.Add()([x, y]) if x.shape == y.shape else y
    pooled = layers.GlobalAveragePooling2D()(depthwise(expand(x, _NUM_POOLED), 3))
    handedness, presence = (apply(layers.Dense(1, "sigmoid"), pooled) for _ in range(2))
    landmarks, world = (apply(layers.Dense(3 * NUM_LANDMARKS), pooled) for _ in range(2))
    quarters = [layers.AveragePooling2D(7)(widened[block]) for block in _BLOCKS_POOLED]
    features = layers.Concatenate()([pooled, *(layers.Flatten()(each) for each in quarters)])
    return keras.Model(inputs, [features, landmarks, world, presence, handedness], name="hand")


def palm_network(path: Path | None) -> keras.Model:
    """From a square in 0..1 to scores and boxes on a coarse grid, then on a fine one."""
    apply = Loader(path)

    def activate(x: Tensor) -> Tensor:
        return apply(layers.PReLU(shared_axes=(1, 2)), x)

    def block(x: Tensor, filters: int, strides: int = 1) -> Tensor:
        y = apply(layers.DepthwiseConv2D(5, strides, "same"), x)
        y = apply(layers.Conv2D(filters, 1), y)
        if strides > 1:
            x = layers.MaxPooling2D()(x)
        if filters > x.shape[-1]:
            x = ops.pad(x, [(0, 0)] * 3 + [(0, filters - x.shape[-1])])
        return activate(layers.Add()([x, y]))

    inputs = keras.Input((None, None, 3))
    x = activate(apply(layers.Conv2D(32, 5, 2, "same"), inputs))
    stages = []
    for stage, filters in enumerate((32, 64, 128, 256, 256)):
        x = block(x, filters, strides=2) if stage else x
        for _ in range(4):
            x = block(x, filters)
        stages.append(x)
    outputs = []
    for finer, num_anchors in ((stages[3], 6), (stages[2], 2)):
        filters = finer.shape[-1]
        x = layers.UpSampling2D(interpolation="bilinear")(x)
        x = layers.Add()([finer, activate(apply(layers.Conv2D(filters, 1), x))])
        x = block(block(x, filters), filters)
        outputs += [apply(layers.Conv2D(size * num_anchors, 1), x) for size in (1, 18)]
    return keras.Model(inputs, outputs, name="palm")


def _in_soft_light(network: keras.Model) -> keras.Model:
    """Lifts shadows and smooths JPEG fringes, which the network can take for more fingers."""
    pictures = keras.Input(network.input_shape[1:])
    lifted = ops.sqrt(ops.relu(pictures) + 1e-3)
    return keras.Model(pictures, network(layers.AveragePooling2D(3, 1, "same")(lifted)))
