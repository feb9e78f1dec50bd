"""How sure a model is that each window of a recording holds an event."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..core import progress
from ..core.description import Description
from ..core.outcome import Outcome
from ..core.parallel import batched, in_parallel
from ..kinds.sound.input import AudioInput
from ..kinds.sound.levels import is_silent, steady_spectrum
from .locating import Levels
from .windows import Window, sliding_windows

_HOPS_IN_A_WINDOW = 4
_LIVE_HOP_SECONDS, _MAX_LIVE_HOPS = 0.125, 24
_PAST_WINDOWS, _MIN_PAST_SECONDS = 2, 1.5
_STEADY_SECONDS = 1


@dataclass(frozen=True, eq=False)
class Heard:
    """A `window`, its `outcome`, and the `confidence` that it holds an event."""

    window: Window
    outcome: Outcome
    confidence: float


@dataclass(frozen=True)
class Listener:
    """A sound model as a detector.

    Attributes:
        classify: Runs the model on decoded clips.
        description: What the model says about itself.
        spec: Its input.
        is_hidden: For each class, whether it is no event.
        num_threads: How many batches to run at once.
    """

    classify: Callable[[Sequence[np.ndarray]], list[Outcome]]
    description: Description
    spec: AudioInput
    is_hidden: np.ndarray
    num_threads: int

    @property
    def knows_unknowns(self) -> bool:
        """Whether `train` has taught the model what is none of its classes."""
        return self.description.unknown_threshold is not None

    def listen(self, blocks: Iterable[np.ndarray], name: object, is_live: bool) -> Iterator[Heard]:
        """Scores each window of a stream at the model's rate. Live, none waits for the next."""
        length, rate = self.spec.num_samples, self.spec.heard_rate
        hop = length // _HOPS_IN_A_WINDOW
        if is_live:
            hop = min(hop, max(round(_LIVE_HOP_SECONDS * rate), length // _MAX_LIVE_HOPS))
        past = max(_PAST_WINDOWS * length, round(_MIN_PAST_SECONDS * rate))
        windows = self._checking_band(sliding_windows(blocks, length, max(1, hop), past), name)
        if is_live:
            return chain.from_iterable(self._hear([window]) for window in windows)
        batches = batched(windows, self.spec.batch_size)
        return chain.from_iterable(in_parallel(self._hear, batches, self.num_threads))

    def _checking_band(self, windows: Iterator[Window], name: object) -> Iterator[Window]:
        for window in windows:
            yield window
            if not is_silent(window.samples):
                if warning := self.description.missing_band(name, window.samples):
                    progress.note(warning)
                break
        yield from windows

    def _hear(self, windows: list[Window]) -> list[Heard]:
        outcomes = self.classify([self.spec.fitted(window.samples) for window in windows])
        return [
            Heard(window, outcome, self._confidence(window, outcome))
            for window, outcome in zip(windows, outcomes, strict=True)
        ]

    def _confidence(self, window: Window, outcome: Outcome) -> float:
        if not outcome.has_scores or self.is_hidden[outcome.likeliest]:
            return 0.0
        if not self.knows_unknowns:
            return outcome.confidence if self._could_be_event(window, outcome) else 0.0
        above_the_rest = outcome.probabilities - outcome.probabilities.min()
        return float(min(1, above_the_rest[~self.is_hidden].sum()))

    def _could_be_event(self, window: Window, outcome: Outcome) -> bool:
        """A model that names a class for anything is believed only where something happens."""
        rate = self.spec.heard_rate
        profile = self.description.steady_sounds.get(
            self.description.class_names[outcome.likeliest]
        )
        if profile:
            recent = window.with_past[-max(window.end - window.start, _STEADY_SECONDS * rate) :]
            if (spectrum := steady_spectrum(recent, rate)) is not None:
                return bool(np.abs(spectrum - profile["spectrum"]).mean() <= profile["tolerance"])
        return window.is_only or Levels(window, rate).stands_out(window.start, window.end)
