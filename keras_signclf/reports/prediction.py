"""What `predict` gives for one input."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from ..core.outcome import Outcome


@dataclass(frozen=True)
class Prediction:
    """The answer for one input.

    Attributes:
        path: The file, or None for an input that was in memory.
        label: The likeliest class, or None when there is no answer.
        confidence: The probability of `label`.
        scores: The probability of each class.
        reason: Why there is no answer: "silent" or "no hand".
        error: Why the input could not be read.
    """

    path: str | None
    label: str | None = None
    confidence: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    reason: str | None = None
    error: str | None = None

    @classmethod
    def of(cls, path: str | None, outcome: Outcome, class_names: Sequence[str]) -> "Prediction":
        """An outcome, in the classes' names."""
        if outcome.no_answer:
            return cls(path, reason=outcome.no_answer.reason)
        scores = dict(zip(class_names, outcome.probabilities.tolist(), strict=True))
        return cls(path, class_names[outcome.likeliest], outcome.confidence, scores)

    def to_dict(self) -> dict[str, Any]:
        """Plain values that `json.dumps` accepts."""
        return asdict(self)
