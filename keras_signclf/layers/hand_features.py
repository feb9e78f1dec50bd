"""Finding the hand in a photo and describing it."""

from typing import Any

import keras
import numpy as np
from keras import ops

from .backend import Float32Layer, Shape, Tensor, register, where_needed
from .views import crop, quarter_turn, to_picture, unit, upright_view

LOOK_SIZE, NUM_LANDMARKS, NUM_POOLED = 224, 21, 1152
PAIRS = np.triu_indices(NUM_LANDMARKS, 1)
NUM_DISTANCES, NUM_DIRECTIONS = 2 * len(PAIRS[0]), 3
DIRECTION_SCALE = 0.03

_SURE, _PRESENT = 0.9, 0.4
_PALM_SIZES = (96, 256)  # A palm is found when it is about a sixth of the detector's input.
_MARGIN = 1.45
_WHOLE_PICTURE = np.array([[0.5, 0.5], [1, 0], [0, 1]], "float32")


@register
class HandFeatures(Float32Layer):
    """Describes the hand in each square picture, (batch, side, side, 3) in 0..1.

    A first look takes in the whole picture. Where that leaves doubt, the palm detector proposes
    places to look. The last look is a close-up, turned upright and mirrored if need be, so that
    all hands look alike to the network. The output is that look's pooled features, the distances
    between its landmarks, and the direction of the hand; or zeros if there is no hand.

    Args:
        hand_network: Gives pooled features, landmarks, world landmarks, presence, handedness.
        palm_network: Gives scores and boxes on two grids, for an input of any size.
    """

    def __init__(self, hand_network: keras.Model, palm_network: keras.Model, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hand_network, self.palm_network = hand_network, palm_network
        self.supports_jit = False  # The number of pictures to search varies.

    def build(self, input_shape: Shape) -> None:
        """Both networks come built."""

    def call(self, images: Tensor) -> Tensor:
        whole = ops.zeros_like(images[:, :3, 0, :2]) + _WHOLE_PICTURE
        first = self._sighting(ops.image.resize(images, (LOOK_SIZE, LOOK_SIZE)), whole)
        searched = where_needed(first[:, 0] < _SURE, self._search, images, first)
        sighting = _surer(first, searched)

        view = ops.stop_gradient(_close_up(sighting))  # Fine-tuning changes only the last look.
        pooled, landmarks, world, presence, _ = self._look(crop(images, view, LOOK_SIZE))
        down = unit(view[:, 2])
        # Sideways is given with and without its sign: the two hands mirror some signs, not all.
        direction = DIRECTION_SCALE * ops.concatenate([down, ops.abs(down[:, :1])], axis=1)
        features = ops.concatenate([pooled, _distances(landmarks), _distances(world), direction], 1)
        is_present = presence + sighting[:, :1] > 2 * _PRESENT
        return features * ops.cast(is_present, "float32")

    def _look(self, pictures: Tensor) -> list[Tensor]:
        return [ops.cast(output, "float32") for output in self.hand_network(pictures)]

    def _sighting(self, pictures: Tensor, view: Tensor) -> Tensor:
        """Presence, handedness, and the landmarks' places in the picture, as one row each."""
        _, landmarks, _, presence, handedness = self._look(pictures)
        points = ops.reshape(landmarks, (-1, NUM_LANDMARKS, 3))[:, :, :2] / LOOK_SIZE
        places = ops.reshape(to_picture(points, view), (-1, 2 * NUM_LANDMARKS))
        return ops.concatenate([presence, handedness, places], axis=1)

    def _search(self, images: Tensor) -> Tensor:
        views = [self._best_palm(images, size) for size in _PALM_SIZES]
        pictures = ops.concatenate([crop(images, view, LOOK_SIZE) for view in views], axis=0)
        return _surer(*ops.split(self._sighting(pictures, ops.concatenate(views, axis=0)), 2))

    def _best_palm(self, images: Tensor, size: int) -> Tensor:
        doubled = ops.image.resize(images, (2 * size, 2 * size))
        outputs = self.palm_network(ops.average_pool(doubled, 2))  # Pooling prevents aliasing.
        scores, boxes = [], []
        for grid_scores, grid_boxes in zip(outputs[::2], outputs[1::2], strict=True):
            _, cells, _, per_cell = grid_scores.shape
            anchors = np.repeat(np.mgrid[:cells, :cells].T.reshape(-1, 2), per_cell, axis=0)
            # A box is a centre, a size and seven points. All but the size start at the anchor.
            origins = np.hstack([(anchors + 0.5) / cells, np.zeros((len(anchors), 16))])
            scores.append(ops.reshape(ops.cast(grid_scores, "float32"), (-1, len(anchors))))
            offsets = ops.reshape(ops.cast(grid_boxes, "float32"), (-1, len(anchors), 18))
            boxes.append(offsets / size + origins.astype("float32"))
        score = ops.concatenate(scores, axis=1)
        best = ops.cast(score >= ops.max(score, axis=1, keepdims=True), "float32")
        best = ops.expand_dims(best / ops.sum(best, axis=1, keepdims=True), 2)
        box = ops.sum(ops.concatenate(boxes, axis=1) * best, axis=1)
        # From the middle knuckle to the wrist. The proportions are MediaPipe's.
        down = unit(box[:, 4:6] - box[:, 8:10]) * ops.max(box[:, 2:4], axis=1, keepdims=True)
        return upright_view(box[:, :2] - 0.5 * down, 2.6 * down)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], NUM_POOLED + NUM_DISTANCES + NUM_DIRECTIONS)

    def get_config(self) -> dict[str, Any]:
        networks = {"hand_network": self.hand_network, "palm_network": self.palm_network}
        return super().get_config() | keras.saving.serialize_keras_object(networks)

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "HandFeatures":
        names = ("hand_network", "palm_network")
        return cls(**config | {n: keras.saving.deserialize_keras_object(config[n]) for n in names})


def _surer(first: Tensor, second: Tensor) -> Tensor:
    return ops.where(first[:, :1] >= second[:, :1], first, second)


def _close_up(sighting: Tensor) -> Tensor:
    """The view that holds the landmarks with the wrist below the knuckles."""
    points = ops.reshape(sighting[:, 2:], (-1, NUM_LANDMARKS, 2))
    down = unit(points[:, 0] - (points[:, 5] + points[:, 9] + points[:, 13]) / 3)
    right = quarter_turn(down) * (2 * ops.cast(sighting[:, 1:2] > 0.5, "float32") - 1)
    axes = ops.stack([right, down], axis=1)
    turned = ops.matmul(points, ops.transpose(axes, (0, 2, 1)))
    low, high = ops.min(turned, axis=1, keepdims=True), ops.max(turned, axis=1, keepdims=True)
    side = _MARGIN * ops.max(high - low, axis=2, keepdims=True)
    return ops.concatenate([ops.matmul((low + high) / 2, axes), axes * side], axis=1)


def _distances(landmarks: Tensor) -> Tensor:
    """Between all pairs of landmarks, relative to their mean."""
    points = ops.reshape(landmarks, (-1, NUM_LANDMARKS, 3))
    first, second = (ops.take(points, ends.astype("int32"), axis=1) for ends in PAIRS)
    distances = ops.sqrt(ops.sum(ops.square(first - second), axis=2) + 1e-12)
    return distances / ops.mean(distances, axis=1, keepdims=True)
