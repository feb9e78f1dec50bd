"""Random changes to a batch of pictures that keep its labels true.

Nothing is mirrored: some signs differ only in the direction they point.
"""

import numpy as np

_MAX_RADIANS, _MAX_LOG_ZOOM = 0.2, 0.12
_CENTRE_RANGE = (0.85, 1.15)  # As a share of the way to the middle.
_BRIGHTNESS_RANGE, _TINT = (0.85, 1.15), 0.02


def vary_pictures(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Turns, zooms, shifts and relights (batch, height, width, 3) pixels in 0..255."""
    from keras import ops

    size, height, width, _ = pixels.shape
    angle = random.uniform(-_MAX_RADIANS, _MAX_RADIANS, size)
    zoom = np.exp(random.uniform(-_MAX_LOG_ZOOM, _MAX_LOG_ZOOM, size))
    cos, sin = zoom * np.cos(angle), zoom * np.sin(angle)
    middle_x, middle_y = (width - 1) / 2, (height - 1) / 2
    shift_x = middle_x * random.uniform(*_CENTRE_RANGE, size) - cos * middle_x + sin * middle_y
    shift_y = middle_y * random.uniform(*_CENTRE_RANGE, size) - sin * middle_x - cos * middle_y
    transforms = np.column_stack([cos, -sin, shift_x, sin, cos, shift_y, np.zeros((size, 2))])
    moved = ops.image.affine_transform(
        pixels.astype(np.float32),
        transforms.astype(np.float32),
        fill_mode="nearest",
        data_format="channels_last",
    )
    brightness = random.uniform(*_BRIGHTNESS_RANGE, (size, 1, 1))
    gain = (brightness * random.normal(1, _TINT, (size, 1, 3))).astype(np.float32)
    # Row by row, this is several times quicker than pixel by pixel.
    rows = ops.convert_to_numpy(moved).reshape(size, height, 3 * width) * np.tile(gain, width)
    return rows.clip(0, 255, out=rows).reshape(pixels.shape)
