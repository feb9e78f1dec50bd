"""What a model makes of one input: a class, or a reason for naming none."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class NoAnswer:
    """A reason for naming no class.

    Attributes:
        reason: What programs see, such as "silent".
        phrase: Completes "3 files ...", such as "are silent".
        advice: What to do when most training files are like this.
    """

    reason: str
    phrase: str
    advice: str


@dataclass(frozen=True, eq=False)
class Outcome:
    """The result for one input, in training scores, `predict`, `evaluate` and `scan` alike.

    Attributes:
        probabilities: The model's output, (classes,).
        no_answer: Why no class is named, if none is.
    """

    probabilities: np.ndarray
    no_answer: NoAnswer | None = None

    @property
    def likeliest(self) -> int:
        """The number of the class with the highest probability."""
        return int(self.probabilities.argmax())

    @property
    def confidence(self) -> float:
        """The probability of the likeliest class."""
        return float(self.probabilities.max())
