"""Seeded synthetic sounds and hand pictures, for trying the library with no download."""

from pathlib import Path

import numpy as np
import soundfile
from PIL import Image, ImageDraw, ImageFilter

from ..core.writing import PathLike, replacing

SOUND_CLASSES = ("beep", "chirp", "knock")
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


def synthetic_sounds(folder: PathLike, *, per_class: int = 30, seed: int = 0) -> Path:
    """Writes half-second beeps, chirps and knocks to class folders, and returns `folder`."""
    random = np.random.default_rng(seed)
    for name in SOUND_CLASSES:
        for number in range(per_class):
            with replacing(Path(folder, name, f"synthetic_{number}.wav")) as draft:
                soundfile.write(draft, synthetic_sound(name, random), 16000)
    return Path(folder)


def synthetic_hands(folder: PathLike, *, per_class: int = 30, seed: int = 0) -> Path:
    """Writes drawn hands with no, two and five fingers up to class folders; returns `folder`."""
    random = np.random.default_rng(seed)
    for name in HAND_CLASSES:
        for number in range(per_class):
            with replacing(Path(folder, name, f"synthetic_{number}.png")) as draft:
                Image.fromarray(synthetic_hand(name, random)).save(draft)
    return Path(folder)


def synthetic_sound(
    name: str, random: np.random.Generator, sampling_rate: int = 16000
) -> np.ndarray:
    """Half a second that holds one sound of 0.2 to 0.3 s in faint noise."""
    time = np.arange(int(random.uniform(0.2, 0.3) * sampling_rate)) / sampling_rate
    pitch = random.uniform(400, 1100)
    if name == "knock":
        ring = np.sin(2 * np.pi * pitch / 3 * time) + 0.5 * random.standard_normal(len(time))
        sound = ring * np.exp(-time * random.uniform(18, 35))
    else:
        rise = random.uniform(2000, 4500) if name == "chirp" else 0
        sound = np.sin(2 * np.pi * (pitch + rise * time) * time) * np.hanning(len(time)) ** 0.5
    clip = 0.01 * random.standard_normal(sampling_rate // 2)
    start = random.integers(len(clip) - len(sound))
    clip[start : start + len(sound)] += sound / np.abs(sound).max()
    return (clip * random.uniform(0.2, 0.8)).astype(np.float32)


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
