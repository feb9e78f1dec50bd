"""The one-handed encoder that models of formats 1 to 3 have."""

from keras import ops

from ..core.hand import NUM_LANDMARKS
from .backend import Shape, Tensor, register, rows_of, where_needed
from .hand_finder import LOOK_SIZE, HandNetworks
from .hand_pose import DIRECTION_SCALE, PAIRS, distances
from .palms import all_palms, likeliest, palm_view
from .views import WHOLE_PICTURE, close_up, crop, to_picture, unit

NUM_POOLED, NUM_DISTANCES, NUM_DIRECTIONS = 1152, 2 * len(PAIRS[0]), 3

_SURE, _PRESENT = 0.9, 0.4
_PALM_SIZES = (96, 256)  # A palm is found when it is about a sixth of the detector's input.


@register
class HandFeatures(HandNetworks):
    """Describes the hand in each square picture, (batch, side, side, 3) in 0..1.

    A first look takes in the whole picture. Where that leaves doubt, the palm detector proposes
    places to look. The last look is a close-up, turned upright and mirrored if need be, so that
    all hands look alike to the network. The output is that look's pooled features, the distances
    between its landmarks, and the direction of the hand; or zeros if there is no hand.
    """

    def call(self, images: Tensor) -> Tensor:
        whole = ops.zeros_like(images[:, :3, 0, :2]) + WHOLE_PICTURE
        first = self._sighting(ops.image.resize(images, (LOOK_SIZE, LOOK_SIZE)), whole)
        searched = where_needed(first[:, 0] < _SURE, self._search, rows_of(images), first)
        sighting = _surer(first, searched)

        view = ops.stop_gradient(close_up(sighting))  # Fine-tuning changes only the last look.
        pooled, landmarks, world, presence, _ = self._look(crop(images, view, LOOK_SIZE))
        down = unit(view[:, 2])
        # Sideways is given with and without its sign: the two hands mirror some signs, not all.
        direction = DIRECTION_SCALE * ops.concatenate([down, ops.abs(down[:, :1])], axis=1)
        features = ops.concatenate([pooled, distances(landmarks), distances(world), direction], 1)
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
        small = ops.average_pool(doubled, 2)  # Pooling prevents aliasing.
        return palm_view(likeliest(all_palms(self.palm_network, small)))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], NUM_POOLED + NUM_DISTANCES + NUM_DIRECTIONS)


def _surer(first: Tensor, second: Tensor) -> Tensor:
    return ops.where(first[:, :1] >= second[:, :1], first, second)
