"""One trial of a search."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Trial:
    """The settings that a search tried, and how they did.

    Attributes:
        number: Its place in the search, from 1.
        values: The hyperparameters, by name.
        accuracy: On the training files.
        val_accuracy: On the held-out files.
        val_loss: Their cross-entropy, after calibration.
        error: Why it failed. It then has no scores.
    """

    number: int
    values: dict[str, Any]
    accuracy: float | None = None
    val_accuracy: float | None = None
    val_loss: float | None = None
    error: str | None = None
