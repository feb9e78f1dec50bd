"""A hand that a model has found."""

from dataclasses import dataclass

import numpy as np

NUM_HANDS, NUM_LANDMARKS = 2, 21
# Each finger has four bones, and its first starts at the wrist, landmark 0.
BONES = tuple((0 if end % 4 == 1 else end - 1, end) for end in range(1, NUM_LANDMARKS))

SIGHTING_SIZE = 2 + 2 * NUM_LANDMARKS
"""A sighting is how a model gives a hand: the probability that it is one, the probability that it
is a right one, and each landmark's x and y from 0 to 1 across the input. No hand is zeros."""


@dataclass(frozen=True)
class Hand:
    """A hand in a photo. Places are in the upright photo's own pixels, from its top left corner.

    Attributes:
        box: Left, top, right and bottom, around the landmarks and inside the photo.
        landmarks: The x and y of 21 points, in MediaPipe's order: the wrist, and then four points
            along each finger, from the thumb.
        side: "left" or "right", as the photo shows it. A mirrored camera swaps the two.
    """

    box: tuple[float, ...]
    landmarks: tuple[tuple[float, ...], ...]
    side: str


def landmarks_of(sightings: np.ndarray) -> np.ndarray:
    """The landmarks of those `sightings` that are hands, (hands, 21, 2)."""
    return sightings[sightings[:, 0] > 0, 2:].reshape(-1, NUM_LANDMARKS, 2)


def hands_in_pixels(sightings: np.ndarray, width: int, height: int) -> list[Hand]:
    """The hands of a photo of this size, which was fitted into the middle of a square input."""
    size, hands = np.array([width, height]), []
    present = sightings[sightings[:, 0] > 0]
    for sighting, places in zip(present, landmarks_of(sightings), strict=True):
        points = ((places - 0.5) * size.max() + size / 2).round(1)
        box = np.clip([points.min(axis=0), points.max(axis=0)], 0, size).ravel()
        side = "right" if sighting[1] > 0.5 else "left"
        hands.append(Hand(tuple(box.tolist()), tuple(map(tuple, points.tolist())), side))
    return hands
