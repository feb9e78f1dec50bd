"""Keras layers on `keras.ops`. Importing this registers them for `keras.saving.load_model`."""

from . import adam, answer, bone_angles, classifier, hand_features, sound_features, standardize  # noqa: F401
from .log_spectrogram import LogSpectrogram
from .lrn import LRN
from .normalize_255 import Normalize255

__all__ = ["LRN", "LogSpectrogram", "Normalize255"]
