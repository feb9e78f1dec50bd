"""Seeded synthetic drawings of hands."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

HAND_CLASSES = ("fist", "two", "five")
_RAISED_FINGERS = {"fist": (), "two": (1, 2), "five": (0, 1, 2, 3, 4)}
# Each finger's base, its angle from upright in degrees, and its length. The thumb is first.
_FINGERS = (
    (-0.10, 0.13, -52, 0.24),
    (-0.095, -0.06, -13, 0.27),
    (-0.025, -0.08, 0, 0.30),
    (0.04, -0.07, 10, 0.27),
    (0.10, -0.04, 24, 0.21),
)


def synthetic_hand(name: str, random: np.random.Generator, size: int = 64) -> np.ndarray:
    """A drawn hand on a plain wall, uint8 (size, size, 3)."""
    side = 256
    skin = np.array([235, 180, 150]) * random.uniform(0.55, 1.0)
    wall = tuple(random.integers(205, 250, 3).tolist())
    image = Image.new("RGB", (side, side), wall)
    draw = ImageDraw.Draw(image)

    def limb(start: np.ndarray, end: np.ndarray, radius: float) -> None:
        """A rounded stroke that is lighter along its middle."""
        for share, light in ((1.0, 0.72), (0.8, 0.9), (0.5, 1.0)):
            colour = tuple((skin * light).astype(int).tolist())
            for point in (np.linspace(start, end, 24) + np.array([0.5, 0.54])) * side:
                draw.circle(point.tolist(), radius * share * side, fill=colour)

    limb(np.array([0.01, 0.2]), np.array([0.01, 0.7]), 0.095)
    limb(np.array([0.0, 0.03]), np.array([0.0, 0.11]), 0.14)
    for finger, (x, y, degrees, length) in enumerate(_FINGERS):
        angle = np.radians(degrees + random.uniform(-4, 4))
        reach = length * np.array([np.sin(angle), -np.cos(angle)])
        if finger not in _RAISED_FINGERS[name]:
            reach = np.array([-0.2 * x, 0.1] if finger else [0.11, -0.06])
        limb(np.array([x, y]), np.array([x, y]) + reach, 0.033)
    shift = tuple(random.uniform(-14, 14, 2))
    image = image.rotate(random.uniform(-14, 14), translate=shift, fillcolor=wall)
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(1.5)).resize((size, size)))
    return (pixels + random.normal(0, 2, pixels.shape)).clip(0, 255).astype(np.uint8)
