"""The callbacks that every fit runs."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import keras

Logs = dict[str, Any] | None
_WARM_UP = 0.15


class OneCycle(keras.callbacks.Callback):
    """Raises the learning rate to its set value, then lowers it along a cosine.

    It multiplies the current rate, so that a user's callback can change the rate as well.
    """

    def __init__(self, steps_per_epoch: int, epochs: int, peak: float = 1.0) -> None:
        super().__init__()
        self._steps_per_epoch, self._total, self._peak = (
            steps_per_epoch,
            steps_per_epoch * epochs,
            peak,
        )
        self._epoch, self._factor = 0, 1.0

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._epoch = epoch

    def on_train_batch_begin(self, batch: int, logs: Logs = None) -> None:
        step = self._epoch * self._steps_per_epoch + batch + self.model.steps_per_execution / 2
        share = min(step, self._total - 0.5) / self._total
        falling = (1 + math.cos(math.pi * max(0, share - _WARM_UP) / (1 - _WARM_UP))) / 2
        self._scale_to(self._peak * min(share / _WARM_UP, falling))

    def on_train_end(self, logs: Logs = None) -> None:
        self._scale_to(1.0)

    def _scale_to(self, factor: float) -> None:
        rate = self.model.optimizer.learning_rate
        rate.assign(rate.numpy() * factor / self._factor)
        self._factor = factor


class Advance(keras.callbacks.Callback):
    """Moves a progress bar after each epoch, and stops a fit that has diverged."""

    def __init__(self, advance: Callable[[float], None]) -> None:
        super().__init__()
        self._advance = advance

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        self._advance(1)
        if not math.isfinite((logs or {})["loss"]):
            self.model.stop_training = True


class AddLogs(keras.callbacks.Callback):
    """Adds values to each epoch's logs, for the callbacks that come after it."""

    def __init__(self, compute: Callable[[], dict[str, float]]) -> None:
        super().__init__()
        self._compute = compute

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        if logs is not None:
            logs.update(self._compute())


class ForWholeModel(keras.callbacks.CallbackList):
    """Shows the user's callbacks the whole model while only its learning part is fitted.

    A checkpoint is then a model that `load` opens.
    """

    def __init__(self, own: Sequence[Any], users: Sequence[Any], part: Any, whole: Any) -> None:
        super().__init__([*own, *users], add_history=True, model=part)
        whole.stop_training = False
        for callback in users:
            callback.set_model(whole)
        self._whole = whole

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        super().on_train_batch_end(batch, logs)
        self.model.stop_training |= self._whole.stop_training

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        super().on_epoch_end(epoch, logs)
        self.model.stop_training |= self._whole.stop_training
