"""What a kind of input must be able to do, and the values that it hands back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ..core.description import ModelInput
from ..core.example import Example, Source, Stretch
from ..core.hand import Hand

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Fault:
    """Something that is wrong with a readable file.

    Attributes:
        name: An adjective for such files, such as "clipped".
        advice: What to do about them.
    """

    name: str
    advice: str


@dataclass(frozen=True)
class Measurement:
    """What `inspect` learns from one file.

    Attributes:
        properties: What should say nothing about the class, such as its "rate" or "format".
        faults: What is wrong with it.
        sampling_rate: Of a signal, in hertz.
        band: The frequencies, in hertz, between which a signal has 99% of its energy.
    """

    properties: dict[str, str]
    faults: tuple[Fault, ...] = ()
    sampling_rate: int | None = None
    band: tuple[float, float] | None = None


@dataclass(frozen=True)
class Preview:
    """A file as a page shows it: a JPEG `picture`, or MP3 `clips` by their captions."""

    picture: bytes | None = None
    clips: dict[str, bytes] = field(default_factory=dict)


class Conditions(Protocol):
    """Makes decoded inputs like those that a model will meet in use."""

    @property
    def budget(self) -> float:
        """The share of the usual number of them that is worth its time."""
        return 1.0

    def varied(self, decoded: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """A worse copy that keeps its class."""

    def negative(self, random: np.random.Generator) -> np.ndarray:
        """An input that is no class."""


class Kind(Protocol):
    """Sounds, pictures, or any other kind of input. Methods with a body are optional.

    Attributes:
        name: The word for one such input in messages and in stored models.
        suffixes: Of its files, in lower case and with the dot.
        size_options: The arguments of `train` that size a model's input.
        tracks: The other kinds that one of its files may hold, as a video holds a sound.
        copy_similarity: Files are copies when their fingerprints' dot product reaches this.
        max_share_turned_away: Of the right answers on held-out files, as unknown.
    """

    name: str
    suffixes: frozenset[str]
    size_options: tuple[str, ...] = ()
    tracks: tuple[str, ...] = ()
    copy_similarity: float = 0.98
    max_share_turned_away: float = 0.03

    def recognizes(self, source: Source) -> bool:
        """Whether the content of a file, an array or an image is one input of this kind."""

    def is_batch(self, array: np.ndarray, spec: ModelInput) -> bool:
        """Whether an array that was given alone holds several inputs along its first axis."""
        return array.ndim > len(spec.shape)

    def read_input(self, config: dict[str, Any]) -> ModelInput:
        """The input that a stored model describes."""

    def input_for(self, shape: tuple[int, ...], sampling_rate: int | None) -> ModelInput | None:
        """The input of a user's network of this shape, if it could be of this kind."""
        return None

    def measure(self, source: Source) -> tuple[Measurement, np.ndarray]:
        """Reads a whole file for `inspect`, and gives its fingerprint too."""

    def measure_stretches(
        self, stretches: Sequence[Stretch]
    ) -> Iterator[tuple[Measurement, np.ndarray]]:
        """The same for parts of one recording, which are in the order of their starts."""
        return map(self.measure, stretches)

    def vary(self, batch: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Changes a batch of a model's inputs at random, in ways that keep their labels true."""
        return batch

    def conditions(
        self, spec: ModelInput, examples: Sequence[np.ndarray], backgrounds: Sequence[np.ndarray]
    ) -> Conditions | None:
        """What varies the examples of a frozen encoder, given some of them and any background."""
        return None

    def low_passes(self, spec: ModelInput) -> dict[float, Callable[[np.ndarray], np.ndarray]]:
        """By cut-off in hertz, from the highest: what files at a lower rate leave of a signal."""
        return {}

    def duration(self, source: Source, spec: ModelInput | None = None) -> float:
        """In seconds, or 0 for what has none. An array is at the rate of `spec`, if at no other."""
        return 0.0

    def probes(self, spec: ModelInput, count: int) -> list[np.ndarray]:
        """Synthetic inputs that exercise a whole model, to check an export with."""

    def event_shape(
        self, spec: ModelInput, examples: Sequence[Example], decoded: Sequence[np.ndarray]
    ) -> dict[str, Any] | None:
        """What `scan` must know of a class, from some of its examples."""
        return None

    def hands(self, source: Source, sightings: np.ndarray) -> list[Hand]:
        """The hands that a model has found, in the file's own pixels."""
        return []

    def preview(self, source: Source, sampling_rate: int | None, hands: Sequence[Hand]) -> Preview:
        """The file for a page, with any `hands`. A model would hear it at `sampling_rate`."""
        return Preview()

    def figures(
        self, by_class: Mapping[str, Sequence[Source]], sampling_rate: int | None
    ) -> dict[str, "Figure"]:
        """An overview of a data set, by the figures' titles."""
        return {}


def to_unit_length(detail: np.ndarray, faintest: float) -> np.ndarray:
    """A fingerprint. With a deviation under `faintest` it is zeros, and so resembles nothing."""
    flat = detail.ravel().astype(np.float32)
    return flat / np.linalg.norm(flat) if flat.std() > faintest else np.zeros_like(flat)
