"""Seeded synthetic beeps, chirps and knocks."""

import numpy as np

SOUND_CLASSES = ("beep", "chirp", "knock")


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
