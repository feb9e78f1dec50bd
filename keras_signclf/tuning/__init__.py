"""Search spaces and `HyperModel`s for any KerasTuner tuner."""

from .hypermodel import HyperModel
from .spaces import search_space

__all__ = ["HyperModel", "search_space"]
