"""What a model says about itself. Every verb asks this in place of taking arguments."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar, Protocol

import numpy as np

from .errors import InputError
from .example import Source, Stretch
from .hand import SIGHTING_SIZE
from .outcome import UNKNOWN, NoAnswer, Outcome
from .progress import listed

FORMAT_VERSION = 6


class ModelInput(Protocol):
    """How a file becomes a model's input. Each kind has a frozen dataclass that follows this."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    kind: ClassVar[str]

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one input, without the batch axis."""

    @property
    def batch_size(self) -> int:
        """How many inputs to run at once."""
        return 8

    @property
    def sizes(self) -> dict[str, Any]:
        """The factory's arguments that lead to this input, such as `duration`."""
        return {}

    def decode(self, source: Source) -> np.ndarray:
        """The smallest array that holds all that the model will see. A data set keeps these."""

    def decode_stretches(self, stretches: Sequence[Stretch]) -> Iterator[np.ndarray]:
        """Decodes parts of one recording, which are in the order of their starts, in one pass."""
        return map(self.decode, stretches)

    def stack(self, decoded: Sequence[np.ndarray]) -> np.ndarray:
        """Pads or enlarges decoded arrays into a batch, (batch, *shape)."""

    def fingerprint(self, decoded: np.ndarray) -> np.ndarray:
        """A vector of length 1 that copies of a file share, or zeros for a blank file."""

    def covers(self, other: "ModelInput") -> bool:
        """Whether arrays that were decoded for this input can also be stacked for `other`."""
        return self == other

    def missing_subject(self, decoded: np.ndarray, found_nothing: bool) -> NoAnswer | None:
        """Why there is nothing to classify. `found_nothing` says that the encoder gave zeros."""
        return None

    def lacks_frequencies_above(self, decoded: np.ndarray, hertz: float) -> bool:
        """Whether a signal was once at too low a rate to hold them."""
        return False


@dataclass(frozen=True)
class Description:
    """The JSON that a model's last layer, and every exported file, carries.

    Attributes:
        class_names: One for each output, in order.
        input: How a file becomes the model's input.
        family: The factory that built the model. Formats 1 and 2 do not record it.
        temperature: Divides the logits, so that confidence matches accuracy.
        abstains: Whether silence, or a photo with no hand, gets no answer. False when a
            class consists of such files.
        steady_sounds: In formats 1 and 2, for each class that sounds like steady noise, the
            `spectrum` of that noise and its `tolerance`, in decibels.
        unknown_threshold: An input is unknown if the lowest probability, times the number of
            classes, is above this. None for a model that `train` has not taught to say so.
        event_threshold: The least confidence that `scan` reports by default.
        event_shapes: For each class, how long its events last and pause.
        needed_frequencies: For each class that is lost without its high frequencies, the cut-off
            in hertz at which it is.
        gives_hands: Whether the encoder's features end in the sightings of the hands.
        training_hashes: Short hashes of the training files, by which `evaluate` knows them.
    """

    class_names: tuple[str, ...]
    input: ModelInput
    family: str | None = None
    temperature: float = 1.0
    abstains: bool = True
    steady_sounds: dict[str, dict[str, Any]] = field(default_factory=dict)
    unknown_threshold: float | None = None
    event_threshold: float | None = None
    event_shapes: dict[str, dict[str, Any]] = field(default_factory=dict)
    needed_frequencies: dict[str, float] = field(default_factory=dict)
    gives_hands: bool = False
    training_hashes: str = field(default="", repr=False)

    def outcome(self, decoded: np.ndarray, row: np.ndarray) -> Outcome:
        """Reads the model's output for one input. Only this decides that there is no answer."""
        probabilities, sightings = np.split(row, [len(self.class_names)])
        outcome = Outcome(probabilities, None, sightings.reshape(-1, SIGHTING_SIZE))
        # The last layer turns an encoder's zeros into equal probabilities.
        found_nothing = bool(np.ptp(probabilities) == 0)
        if self.abstains and (missing := self.input.missing_subject(decoded, found_nothing)):
            return replace(outcome, no_answer=missing)
        if self.unknown_threshold is not None and outcome.evenness > self.unknown_threshold:
            return replace(outcome, no_answer=UNKNOWN)
        return outcome

    def missing_band(self, name: object, decoded: np.ndarray) -> str | None:
        """A warning, if an input lacks frequencies that a class cannot do without."""
        for hertz in sorted(set(self.needed_frequencies.values())):
            if self.input.lacks_frequencies_above(decoded, hertz):
                lost = [label for label, own in self.needed_frequencies.items() if own >= hertz]
                return (
                    f"{name} holds nothing above {hertz:.0f} Hz, and without that the model misses "
                    f"{listed(lost)}. Record at a higher rate, or train on files like this one."
                )
        return None

    def to_dict(self) -> dict[str, Any]:
        """Plain values, which `kinds.read_description` reads back."""
        return asdict(self) | {
            "format_version": FORMAT_VERSION,
            "class_names": list(self.class_names),
            "input": {"kind": self.input.kind, **asdict(self.input)},
        }


def check_version(found: int, newest: int) -> None:
    """Refuses a stored format that only a later release can read."""
    if found > newest:
        raise InputError(
            f"It is in format {found}, and this keras_signclf reads up to format {newest}. "
            "Upgrade keras_signclf."
        )
