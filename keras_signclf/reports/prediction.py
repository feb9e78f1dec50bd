"""What `predict` gives for one input."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from ..core.hand import Hand
from ..core.outcome import Outcome


@dataclass(frozen=True)
class Prediction:
    """The answer for one input.

    Attributes:
        path: The file, or None for an input that was in memory.
        label: The likeliest class, or None when there is no answer.
        confidence: The probability of `label`.
        scores: The probability of each class. Those of an unknown input are nearly equal.
        reason: Why there is no answer: "unknown", "silent" or "no hand".
        error: Why the input could not be read.
        hands: From a hand model, the hands that it judged in a photo, each with its `box`,
            `landmarks` and `side`.
    """

    path: str | None
    label: str | None = None
    confidence: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    reason: str | None = None
    error: str | None = None
    hands: list[Hand] = field(default_factory=list)

    @classmethod
    def of(
        cls, path: str | None, outcome: Outcome, class_names: Sequence[str], guess: bool
    ) -> "Prediction":
        """An outcome, in the classes' names. With `guess`, an unknown input gets a label too."""
        scores = dict(zip(class_names, outcome.probabilities.tolist(), strict=True))
        if outcome.no_answer and not (guess and outcome.has_scores):
            return cls(
                path, None, None, scores if outcome.has_scores else {}, outcome.no_answer.reason
            )
        return cls(path, class_names[outcome.likeliest], outcome.confidence, scores)

    def to_dict(self) -> dict[str, Any]:
        """Plain values that `json.dumps` accepts."""
        return asdict(self)
