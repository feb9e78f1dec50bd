"""Finding up to two hands in a picture."""

from typing import Any

import keras
import numpy as np
from keras import ops

from ..core.hand import NUM_HANDS, NUM_LANDMARKS, SIGHTING_SIZE
from .backend import Float32Layer, Shape, Tensor, on_batch, register, rows_of, where_needed
from .hand_pose import places, sizes
from .palms import PALM_SIZE, all_palms, is_hanging, likeliest, palm_view, two_likeliest
from .views import WHOLE_PICTURE, close_up, crop, mirrored, to_picture

LOOK_SIZE = 224

# A palm is found best when it is about a sixth of the detector's input: this size, or half.
_FINE = 256
_SURE_PALM, _LIKELY_PALM, _POSSIBLE_PALM, _FAINT_PALM = 1.5, 0.5, -2.0, -2.5  # Logits.
_LEEWAY = 3.0  # For the second palm, if the first one hangs.
_NO_PALM = 100 * np.tile(np.eye(PALM_SIZE, dtype="float32")[0], NUM_HANDS)
_LARGE_PALM = 0.13  # Of the picture. A second hand beside it needs no finer search.
_FILLING_PALM, _FILLING_HAND = 0.2, 0.3
_SURE_HAND, _WORTH_A_CLOSE_UP = 0.9, 0.05
_PRESENT, _SECOND_PRESENT = 0.4, 0.8
_MIN_APART, _MIN_SIZE_RATIO = 0.3, 0.45  # Of a second hand, relative to the larger.
_GREY_CHROMA, _SKIN = 0.02, np.array([1, 0.76, 0.64], "float32")


class HandNetworks(Float32Layer):
    """A layer that holds MediaPipe's two networks.

    Args:
        hand_network: Gives features, landmarks, world landmarks, presence and handedness.
        palm_network: Gives scores and boxes on two grids, for an input of any size.
    """

    def __init__(self, hand_network: keras.Model, palm_network: keras.Model, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hand_network, self.palm_network = hand_network, palm_network
        self.supports_jit = False  # The number of places to look at varies.

    def build(self, input_shape: Shape) -> None:
        """Both networks come built."""

    def get_config(self) -> dict[str, Any]:
        networks = {"hand_network": self.hand_network, "palm_network": self.palm_network}
        return super().get_config() | keras.saving.serialize_keras_object(networks)

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "HandNetworks":
        names = ("hand_network", "palm_network")
        return cls(**config | {n: keras.saving.deserialize_keras_object(config[n]) for n in names})


@register
class HandFinder(HandNetworks):
    """From square pictures or frames, (..., side, side, 3) in 0..255, to (..., 2, width).

    A first look, at the whole picture or where the palm detector proposes, finds the landmarks. The
    last look is a close-up, turned upright and mirrored if need be, so that all hands look alike to
    the network. A hand's row is its sighting, and then that look's landmarks, world landmarks
    and features. A missing hand's is zeros.

    Args:
        looks_past_hanging_hands: Whether to search harder for a second hand if the first one hangs.
            Models of format 4 do not.
    """

    def __init__(self, *args: Any, looks_past_hanging_hands: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.looks_past_hanging_hands = looks_past_hanging_hands

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "looks_past_hanging_hands": self.looks_past_hanging_hands}

    def call(self, pixels: Tensor) -> Tensor:
        images = self._prepared(ops.reshape(pixels, (-1, *pixels.shape[-3:])))
        # Fine-tuning changes only the last look.
        hands = self._look_closely(images, ops.stop_gradient(self._search(images)))
        return ops.reshape(hands, (-1, *self.compute_output_shape(pixels.shape)[1:]))

    def follow(self, pixels: Tensor, sightings: Tensor) -> Tensor:
        """The same for a frame in which the hands are near their `sightings` in the one before."""
        return self._look_closely(self._prepared(pixels), sightings)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-3], NUM_HANDS, self._width)

    @property
    def _width(self) -> int:
        return SIGHTING_SIZE + sum(output.shape[1] for output in self.hand_network.outputs[:3])

    def _prepared(self, pixels: Tensor) -> Tensor:
        """In 0..1. A grey picture gets the tint of skin, in which both networks find far more."""
        some, side = pixels[:, ::8, ::8], pixels.shape[2]
        chroma = ops.mean(ops.max(some, axis=3) - ops.min(some, axis=3), axis=(1, 2)) / 255
        greyness = ops.reshape(ops.relu(1 - chroma / _GREY_CHROMA), (-1, 1, 1))
        # Row by row, this is several times quicker than pixel by pixel.
        gains = (1 + greyness * np.tile(_SKIN - 1, side)) / 255
        return ops.reshape(ops.reshape(pixels, (-1, side, 3 * side)) * gains, (-1, side, side, 3))

    def _search(self, images: Tensor) -> Tensor:
        """The sightings of the two likeliest hands."""
        small = ops.average_pool(ops.image.resize(images, (2 * _FINE, 2 * _FINE)), 2)
        # The networks see a picture and its mirror image a little differently. So whichever of the
        # two is brighter on the right is searched, and both get the same answer.
        columns = ops.mean(ops.sum(small, axis=1), axis=2)
        is_turned = ops.sum(columns * np.linspace(-1, 1, _FINE, dtype="float32"), axis=1) < 0
        turned = ops.cast(ops.reshape(is_turned, (-1, 1, 1, 1)), "float32")
        small += turned * (ops.flip(small, axis=2) - small)

        def look_at(views: Tensor, *needed: Tensor) -> Tensor:
            views += turned * (mirrored(views) - views)
            rows = self._looks(images, views, ops.stack(needed, axis=1), SIGHTING_SIZE)
            handedness = rows[:, :, 1:2] + turned[:, 0] * (1 - 2 * rows[:, :, 1:2])
            return ops.concatenate([rows[:, :, :1], handedness, rows[:, :, 2:]], axis=2)

        coarse = on_batch(self._two_palms, ops.average_pool(small, 2))
        palm_size = ops.max(coarse[:, 3:5], axis=1) * _flag(coarse[:, 0] > _LIKELY_PALM)
        # A hand that fills the picture is seen best as it lies, and the detector may miss it.
        may_fill = ops.logical_or(palm_size > _FILLING_PALM, coarse[:, 0] < _SURE_PALM)
        whole = look_at(ops.zeros_like(turned) + WHOLE_PICTURE, may_fill)
        fills = _flag(whole[:, 0, 0] > _SURE_HAND) * _flag(sizes(whole)[:, 0, 0] > _FILLING_HAND)
        # A hanging hand may be idle, and then there is another one to find.
        hangs = _flag(is_hanging(coarse)) * self.looks_past_hanging_hands
        needs_finer = ops.maximum(_flag(palm_size < _LARGE_PALM), hangs) > fills
        fine = where_needed(needs_finer, self._two_palms, rows_of(small), coarse - _NO_PALM)
        palms = self._best_of_both_scales(coarse, fine)
        best, second, other = palms[:, 0, 0], palms[:, 1, 0], palms[:, 2, 0]
        is_alone = fills * _flag(second < _LIKELY_PALM)
        proposed = look_at(
            ops.reshape(palm_view(ops.reshape(palms, (-1, PALM_SIZE))), (-1, 3, 3, 2)),
            _flag(best > _FAINT_PALM) > is_alone,
            _flag(second > _POSSIBLE_PALM - _LEEWAY * hangs) > is_alone,
            _flag(other > _FAINT_PALM) * _flag(best < _SURE_PALM) > is_alone,
        )
        sightings = ops.concatenate([whole, proposed], axis=1)
        first = ops.expand_dims(likeliest(sightings), 1)
        others = proposed * _could_be_other_hand(proposed, first)
        return ops.concatenate([first, ops.expand_dims(likeliest(others), 1)], axis=1)

    def _two_palms(self, pictures: Tensor) -> Tensor:
        palms = two_likeliest(all_palms(self.palm_network, pictures), self.looks_past_hanging_hands)
        return ops.reshape(palms, (-1, NUM_HANDS * PALM_SIZE))

    def _best_of_both_scales(self, coarse: Tensor, fine: Tensor) -> Tensor:
        """The two likeliest palms, and the best one of the less sure scale, (batch, 3, 19)."""
        both = ops.reshape(ops.concatenate([coarse, fine], axis=1), (-1, 2 * NUM_HANDS, PALM_SIZE))
        best = two_likeliest(both, self.looks_past_hanging_hands)
        other = likeliest(both[:, ::NUM_HANDS], -both[:, ::NUM_HANDS, 0])
        return ops.concatenate([best, ops.expand_dims(other, 1)], axis=1)

    def _look_closely(self, images: Tensor, sightings: Tensor) -> Tensor:
        views = close_up(ops.reshape(sightings, (-1, SIGHTING_SIZE)))
        views = ops.reshape(views, (-1, NUM_HANDS, 3, 2))
        needed = sightings[:, :, 0] > _WORTH_A_CLOSE_UP
        hands = self._looks(images, views, needed, self._width)
        presence = (sightings[:, :, :1] + hands[:, :, :1]) / 2
        # The close-up is mirrored, so its own handedness says nothing.
        hands = ops.concatenate([presence, sightings[:, :, 1:2], hands[:, :, 2:]], axis=2)
        first, second = hands[:, :1], hands[:, 1:]
        first *= _flag(first[:, :, :1] > _PRESENT)
        second *= _could_be_other_hand(second, first)
        return ops.concatenate([first, second], axis=1)

    def _looks(self, images: Tensor, views: Tensor, needed: Tensor, width: int) -> Tensor:
        """The first `width` values of a look at each of (batch, n) views, if it is needed."""
        count, all_views = views.shape[1], ops.reshape(views, (-1, 3, 2))
        needed = ops.reshape(needed, (-1,))

        def take(rows: Tensor) -> list[Tensor]:
            return [ops.take(images, rows // count, axis=0), ops.take(all_views, rows, axis=0)]

        # Zeros. LiteRT's converter gives a product with zeros a batch of no rows.
        nothing = ops.relu(
            ops.cast(ops.expand_dims(needed, 1), "float32") - np.ones(width, "float32")
        )
        rows = where_needed(needed, lambda *inputs: self._look(*inputs)[:, :width], take, nothing)
        return ops.reshape(rows, (-1, count, width))

    def _look(self, images: Tensor, view: Tensor) -> Tensor:
        outputs = self.hand_network(crop(images, view, LOOK_SIZE))
        features, landmarks, world, presence, handedness = (ops.cast(x, "float32") for x in outputs)
        points = ops.reshape(landmarks, (-1, NUM_LANDMARKS, 3))[:, :, :2] / LOOK_SIZE
        places = ops.reshape(to_picture(points, view), (-1, 2 * NUM_LANDMARKS))
        return ops.concatenate([presence, handedness, places, landmarks, world, features], axis=1)


def _could_be_other_hand(sightings: Tensor, first: Tensor) -> Tensor:
    """1 for each sure sighting that is not the `first` again or a part of it, (batch, n, 1)."""
    pair = sizes(first), sizes(sightings)
    larger, smaller = ops.maximum(*pair), ops.minimum(*pair)
    squares = ops.sum(ops.square(places(sightings) - places(first)), axis=3)
    apart = ops.mean(ops.sqrt(squares + 1e-12), axis=2, keepdims=True)
    is_other = _flag(apart > _MIN_APART * larger) * _flag(smaller > _MIN_SIZE_RATIO * larger)
    return is_other * _flag(sightings[:, :, :1] > _SECOND_PRESENT)


def _flag(condition: Tensor) -> Tensor:
    return ops.cast(condition, "float32")
