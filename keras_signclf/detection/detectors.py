"""Opening a model as the detector for its kind of input."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from ..core import progress
from ..core.description import Description, ModelInput
from ..core.errors import InputError
from ..core.example import Source, is_background
from ..core.writing import PathLike
from ..reports.event import Event, WindowScores
from ..runtimes.loading import LoadedModel, Model, resolve
from .hearing import SoundDetector
from .watching import Watcher


class Detector(Protocol):
    """What `scan` asks of a model. `raw_rate` is that of samples on standard input."""

    @property
    def recording_input(self) -> ModelInput:
        """An input of the kind that its recordings are."""

    def events(
        self, source: Source, threshold: float | None, clips: PathLike | None, raw_rate: int | None
    ) -> Iterator[Event]:
        """Those of one recording, each saved in the folder `clips` if there is one."""

    def windows(self, source: Source, raw_rate: int | None) -> Iterator[WindowScores]:
        """The scores that the events are made from."""


_DETECTORS: dict[str, Callable[[LoadedModel, Description, np.ndarray], Detector]] = {
    "sound": SoundDetector,
    "picture": Watcher,
    "video": Watcher,
}


def detector_for(model: Model, background: str | None = None) -> Detector:
    """A detector that reports neither `background` nor a class that is named like it."""
    model, description = resolve(model)
    kind, names = description.input.kind, description.class_names
    if kind not in _DETECTORS:
        raise InputError(f"`scan` cannot use a model of {kind}s. Use `predict`.")
    if background is not None and background not in names:
        raise InputError(
            f'The model has no class "{background}". It knows: {progress.listed(names)}.'
        )
    is_hidden = np.array([name == background or is_background(name) for name in names])
    return _DETECTORS[kind](model, description, is_hidden)
