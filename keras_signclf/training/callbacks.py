"""The callbacks that every fit runs."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import keras

Logs = dict[str, Any] | None
RATE_CALLBACKS = (keras.callbacks.LearningRateScheduler, keras.callbacks.ReduceLROnPlateau)
_WARM_UP_SHARE = 0.15


class CosineSchedule(keras.callbacks.Callback):
    """Warms the learning rate up to `peak` times its set value, then lowers it along a cosine.

    A schedule inside the optimizer would be traced into the step, and so fix the number of steps
    for every later fit. This one also gives way for good once another callback sets the rate.
    """

    def __init__(self, steps_per_epoch: int, epochs: int, peak: float = 1.0) -> None:
        super().__init__()
        self._steps_per_epoch, self._num_steps = steps_per_epoch, steps_per_epoch * epochs
        self._peak = peak
        self._epoch, self._has_given_way = 0, False
        self._base_rate = self._last_rate = math.nan

    def on_train_begin(self, logs: Logs = None) -> None:
        self._base_rate = self._last_rate = self._current_rate()

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._epoch = epoch

    def on_train_batch_begin(self, batch: int, logs: Logs = None) -> None:
        # The middle of the steps that run before the next call.
        step = self._epoch * self._steps_per_epoch + batch + self.model.steps_per_execution / 2
        done = min(step, self._num_steps - 0.5) / self._num_steps
        # Keras's `CosineDecay` takes longer to call than a linear head's step does.
        falling = (1 + math.cos(math.pi * (done - _WARM_UP_SHARE) / (1 - _WARM_UP_SHARE))) / 2
        factor = done / _WARM_UP_SHARE if done < _WARM_UP_SHARE else falling
        self._set_rate(self._base_rate * self._peak * factor)

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        self._set_rate(self._base_rate)  # What other callbacks see, and what remains.

    def _current_rate(self) -> float:
        return float(self.model.optimizer.learning_rate.numpy())

    def _set_rate(self, rate: float) -> None:
        self._has_given_way |= self._current_rate() != self._last_rate
        if not self._has_given_way:
            self.model.optimizer.learning_rate.assign(rate)
            self._last_rate = self._current_rate()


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
