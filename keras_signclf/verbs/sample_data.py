"""`fetch`, `synthetic_sounds` and `synthetic_hands`."""

from pathlib import Path

import numpy as np
import soundfile
from PIL import Image

from ..core import progress
from ..core.writing import PathLike, replacing
from ..kinds.picture.synthetic import HAND_CLASSES, synthetic_hand
from ..kinds.sound.synthetic import SOUND_CLASSES, synthetic_sound
from ..sources.public import fetch_set

_RATE = 16000


def fetch(name: str, *, verbose: bool = True) -> Path:
    """Downloads a public sample set from its makers, once, and checks it.

    Args:
        name: "fsdd" (spoken digits), "esc10" (everyday sounds) or "sign-digits" (photos).
        verbose: Shows progress, and the set's makers and licence, on stderr.

    Returns:
        The folder to give to `train`.

    Raises:
        InputError: If there is no such set, or it cannot be downloaded.

    Examples:
        >>> ksc.fetch("imagenet")
        Traceback (most recent call last):
        InputError: There is no sample set "imagenet". Choose from: fsdd, esc10, sign-digits.
    """
    with progress.verbosity(verbose):
        return fetch_set(name)


def synthetic_sounds(folder: PathLike, *, per_class: int = 30, seed: int = 0) -> Path:
    """Writes half-second beeps, chirps and knocks at 16 kHz, to try the library on.

    Args:
        folder: Where to make the three class folders.
        per_class: The number of clips in each.
        seed: The same seed gives the same clips.

    Returns:
        `folder`.

    Raises:
        InputError: If a file cannot be written.

    Examples:
        >>> folder = ksc.synthetic_sounds("few_sounds", per_class=2)
        >>> sorted(path.name for path in folder.iterdir())
        ['beep', 'chirp', 'knock']
    """
    random = np.random.default_rng(seed)
    for name in SOUND_CLASSES:
        for number in range(per_class):
            with replacing(Path(folder, name, f"synthetic_{number}.wav")) as draft:
                soundfile.write(draft, synthetic_sound(name, random, _RATE), _RATE)
    return Path(folder)


def synthetic_hands(folder: PathLike, *, per_class: int = 30, seed: int = 0) -> Path:
    """Writes 64x64 drawings of hands with no, two and five fingers up, to try the library on.

    Args:
        folder: Where to make the three class folders.
        per_class: The number of pictures in each.
        seed: The same seed gives the same pictures.

    Returns:
        `folder`.

    Raises:
        InputError: If a file cannot be written.

    Examples:
        >>> folder = ksc.synthetic_hands("few_hands", per_class=2)
        >>> sorted(path.name for path in folder.iterdir())
        ['fist', 'five', 'two']
    """
    random = np.random.default_rng(seed)
    for name in HAND_CLASSES:
        for number in range(per_class):
            with replacing(Path(folder, name, f"synthetic_{number}.png")) as draft:
                Image.fromarray(synthetic_hand(name, random)).save(draft)
    return Path(folder)
