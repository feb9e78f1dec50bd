"""Running one trial on features that were computed once."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from keras_tuner import HyperParameters

from ..core.sampling import evenly_spaced
from ..models.family import FAMILIES
from ..training.calibration import calibrated_loss
from ..training.learner import Learner
from ..training.task import Task
from .adjustable_head import AdjustableHead
from .spaces import declare_settings
from .tuner import OBJECTIVE

_MAX_TRAINING_SCORED = 1000


@dataclass
class Trials:
    """Fits variants of `learner` on `training`, and scores them on `held_out`."""

    task: Task
    learner: Learner
    training: np.ndarray
    held_out: np.ndarray

    def run(self, hp: HyperParameters, epochs: int) -> dict[str, float]:
        """The scores of the settings in `hp`."""
        settings = declare_settings(FAMILIES[self.learner.parts.family_name], hp)
        with self._variant(settings) as learner:
            learner.fit(self.training, epochs=epochs)
            logits, labels = learner.logits(self.held_out), learner.labels[self.held_out]
            training_accuracy = learner.accuracy(evenly_spaced(self.training, _MAX_TRAINING_SCORED))
        if not np.isfinite(logits).all():
            raise FloatingPointError("Training diverged: the outputs are not finite.")
        accuracy = float((logits.argmax(axis=1) == labels).mean())
        loss = calibrated_loss(logits, labels)
        return {
            "accuracy": training_accuracy,
            "val_accuracy": accuracy,
            "val_loss": loss,
            # The loss breaks ties, and never outweighs one example.
            OBJECTIVE: accuracy - loss / (1 + loss) / len(labels),
        }

    @contextmanager
    def _variant(self, settings: dict[str, Any]) -> Iterator[Learner]:
        if self.learner.is_linear:
            with self._head.adjusted(**settings) as learner:
                yield learner
        else:
            gc.collect()  # The last trial's weights hang in reference cycles.
            yield self.task.variant(self.learner, **settings)

    @cached_property
    def _head(self) -> AdjustableHead:
        return AdjustableHead(self.learner)
