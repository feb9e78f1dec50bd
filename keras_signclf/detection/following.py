"""Following hands from frame to frame, which is several times quicker than searching anew."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..core.hand import NUM_HANDS, SIGHTING_SIZE
from ..kinds.picture.files import letterbox
from ..kinds.video.files import Frame
from ..runtimes.exported import ExportedModel
from ..runtimes.loading import LoadedModel
from ..runtimes.running import trace, trace_function

if TYPE_CHECKING:
    from ..layers.hand_finder import HandFinder
    from ..models.parts import Parts

_STILL_THERE = 0.8
# By the number of hands in view. Only a search finds a new hand.
_SECONDS_BETWEEN_SEARCHES = (0.15, 0.65, 1.95)


class Follower:
    """Runs the parts of a model that has a `HandFinder`.

    Attributes:
        classify: From a batch of the finder's rows to the model's probabilities.
    """

    def __init__(self, parts: "Parts", finder: "HandFinder") -> None:
        self._shape = shape = parts.description.input.shape[-3:]
        self._search = trace_function(finder.call, shape)
        self._follow = trace_function(finder.follow, shape, (NUM_HANDS, SIGHTING_SIZE))
        self._nothing = np.zeros(finder.compute_output_shape(shape), np.float32)
        self._rest = parts.after_hand_finder()  # Its graph refers to it weakly.
        self.classify = trace(self._rest)

    def hands_in(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, np.ndarray]]:
        """Each frame, with the rows of its two hands."""
        hands, searched = self._nothing, -np.inf
        for frame in frames:
            pixels, was_there = letterbox(frame.pixels, *self._shape[:2])[None], hands[:, 0] > 0
            must_search = frame.time - searched > _SECONDS_BETWEEN_SEARCHES[was_there.sum()]
            if was_there.any() and not must_search:
                (hands,) = self._follow(pixels, hands[None, :, :SIGHTING_SIZE])
                must_search = bool((hands[was_there, 0] < _STILL_THERE).any())
            if must_search:
                (hands,), searched = self._search(pixels), frame.time
            yield frame, hands


def follower_for(model: LoadedModel) -> Follower | None:
    """None for a model that finds no hands, and for an export, which runs only as a whole."""
    if isinstance(model, ExportedModel):
        return None
    from ..models.parts import Parts

    parts = Parts(model)
    return Follower(parts, parts.hand_finder) if parts.hand_finder else None
