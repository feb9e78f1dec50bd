"""What a model makes of one input: a class, or a reason for naming none."""

from dataclasses import dataclass, field

import numpy as np

from .hand import SIGHTING_SIZE


@dataclass(frozen=True)
class NoAnswer:
    """A reason for naming no class.

    Attributes:
        reason: What programs see, such as "silent".
        phrase: Completes "3 files ...", such as "are silent".
        advice: What to do when most training files are like this.
        has_scores: Whether the probabilities still rank the classes.
    """

    reason: str
    phrase: str
    advice: str
    has_scores: bool = False


UNKNOWN = NoAnswer("unknown", "are none of the classes", "Train on some of them.", has_scores=True)


@dataclass(frozen=True, eq=False)
class Outcome:
    """The result for one input, in training scores, `predict`, `evaluate` and `scan` alike.

    Attributes:
        probabilities: The model's output, (classes,).
        no_answer: Why no class is named, if none is.
        sightings: The hands that were judged, (hands, SIGHTING_SIZE), if the model gives them.
    """

    probabilities: np.ndarray
    no_answer: NoAnswer | None = None
    sightings: np.ndarray = field(default_factory=lambda: np.zeros((0, SIGHTING_SIZE)))

    @property
    def likeliest(self) -> int:
        """The number of the class with the highest probability."""
        return int(self.probabilities.argmax())

    @property
    def has_scores(self) -> bool:
        """Whether there was anything to classify."""
        return self.no_answer is None or self.no_answer.has_scores

    @property
    def evenness(self) -> float:
        """The share of the probability that all classes have alike: that of "none of these"."""
        return float(len(self.probabilities) * self.probabilities.min())

    @property
    def confidence(self) -> float:
        """The probability of the likeliest class."""
        return float(self.probabilities.max())
