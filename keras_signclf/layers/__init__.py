"""Keras layers on `keras.ops`. Importing this registers them for `keras.saving.load_model`."""

from . import (  # noqa: F401
    adam,
    answer,
    bone_angles,
    classifier,
    hand_features,
    hand_finder,
    hand_motion,
    moving_hands,
    signing_hands,
    sound_features,
    standardize,
    yamnet_spectrogram,
)
from .log_spectrogram import LogSpectrogram
from .lrn import LRN
from .normalize_255 import Normalize255

__all__ = ["LRN", "LogSpectrogram", "Normalize255"]
