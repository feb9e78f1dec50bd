"""Matplotlib figures of data and results.

Each function returns a `Figure`. Show it in a notebook, or call its `savefig`.
"""

import functools
import io
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, PercentFormatter
from scipy import signal

from .core.example import Example, classes_of
from .core.writing import PathLike
from .kinds.inputs import ImageInput
from .kinds.sound.files import describe_sound, read_sound, resample
from .reports.evaluation import Evaluation
from .reports.training import Trial
from .sources.finding import Data, find_examples

__all__ = [
    "accuracy_curves",
    "amplitude_spectrum",
    "confusion_matrix",
    "loss_curves",
    "photo_grid",
    "spectrogram_surface",
    "spectrograms",
    "trials",
]

Arguments = ParamSpec("Arguments")
Clip = tuple[np.ndarray, int]
_MAX_CLASSES, _MAX_SECONDS, _DEPTH_DB = 30, 10, 90
_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}


class _Figure(Figure):
    """Shows in a notebook without pyplot, whose figures stay in memory until closed."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()


def _styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    @functools.wraps(draw)
    def styled(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        with mpl.rc_context(_STYLE):
            return draw(*arguments, **options)

    return styled


@_styled
def spectrograms(data: Data, *, sampling_rate: int = 30000, labels: str | None = None) -> Figure:
    """One clip of each class, before and after resampling to `sampling_rate`."""
    members = _class_samples(data, labels, 1)
    figure = _Figure((9, 0.7 + 1.5 * len(members)), layout="constrained")
    rows = figure.subplots(len(members), 2, squeeze=False, sharey="row")
    for row, (name, (example,)) in zip(rows, members.items(), strict=True):
        views = [_spectrogram(*clip) for clip in before_and_after(example.source, sampling_rate)]
        top = views[0][2].max()
        for axes, when, (hertz, seconds, level) in zip(
            row, ("before", "after"), views, strict=True
        ):
            extent = (0, seconds[-1] + seconds[0], 0, hertz[-1] / 1000)
            options = {"origin": "lower", "aspect": "auto", "vmin": top - _DEPTH_DB, "vmax": top}
            image = axes.imshow(level, extent=extent, cmap="magma", **options)
            axes.set_title(f"{name}, {when}", fontsize=10, loc="left")
        row[0].set_ylim(0, max(view[0][-1] for view in views) / 1000)
        figure.colorbar(image, ax=row[1], label="dB", aspect=8)
    figure.supxlabel("Time (s)", fontsize=10)
    figure.supylabel("Frequency (kHz)", fontsize=10)
    return figure


@_styled
def spectrogram_surface(clip: PathLike | np.ndarray, *, sampling_rate: int = 30000) -> Figure:
    """A clip's log spectrogram at `sampling_rate`, as a 3-D surface."""
    hertz, seconds, level = _spectrogram(*before_and_after(clip, sampling_rate)[1])
    figure = _Figure((7, 5.5), layout="constrained")
    axes = figure.add_subplot(projection="3d")
    level = np.maximum(level, level.max() - _DEPTH_DB)
    axes.plot_surface(
        *np.meshgrid(seconds, hertz / 1000), level, cmap="magma", rcount=90, ccount=90
    )
    axes.set(xlabel="Time (s)", ylabel="Frequency (kHz)", zlabel="Power (dB)")
    axes.view_init(35, 55)
    axes.set_box_aspect(None, zoom=0.88)
    return figure


@_styled
def amplitude_spectrum(clip: PathLike | np.ndarray, *, sampling_rate: int = 30000) -> Figure:
    """`2 / N * |FFT|` of a clip, before and after resampling to `sampling_rate`."""
    figure = _Figure((9, 3), layout="constrained")
    row = figure.subplots(1, 2, sharex=True, sharey=True)
    clips = before_and_after(clip, sampling_rate)
    for axes, when, (samples, rate) in zip(row, ("Before", "After"), clips, strict=True):
        amplitude = 2 / len(samples) * np.abs(np.fft.rfft(samples))
        axes.plot(np.fft.rfftfreq(len(samples), 1000 / rate), amplitude, linewidth=0.7)
        axes.set(title=f"{when}: {rate} Hz", xlabel="Frequency (kHz)")
    row[0].set_ylabel("Amplitude")
    return figure


@_styled
def photo_grid(data: Data, *, per_class: int = 8, labels: str | None = None) -> Figure:
    """A row of photos for each class, spread evenly over its files."""
    members, spec = _class_samples(data, labels, per_class), ImageInput.square(96)
    figure = _Figure((1 + 0.95 * per_class, 0.95 * len(members)), layout="constrained")
    rows = figure.subplots(len(members), squeeze=False)[:, 0]
    for axes, (name, examples) in zip(rows, members.items(), strict=True):
        photos = spec.stack([spec.decode(example.source) for example in examples])
        gap = np.full((96, 4, 3), 255, np.uint8)
        axes.imshow(np.hstack([part for photo in photos for part in (photo, gap)]))
        axes.set(xlim=(-0.5, 100 * per_class), xticks=[], yticks=[], frame_on=False)
        axes.set_ylabel(name, rotation=0, ha="right", va="center")
    return figure


def loss_curves(history: Any) -> Figure:
    """The loss by epoch, from `model.results.history` or a Keras `History`."""
    return _curves(history, "loss")


def accuracy_curves(history: Any) -> Figure:
    """The accuracy by epoch, from `model.results.history` or a Keras `History`."""
    figure = _curves(history, "accuracy")
    figure.axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    return figure


@_styled
def confusion_matrix(evaluation: Evaluation) -> Figure:
    """Counts of true classes by answers, shaded by their share of the true class."""
    counts = evaluation.confusion
    shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    side = min(12, 3 + 0.35 * len(counts))
    figure = _Figure((side, side), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(xlabel="Answer", ylabel="True class")
    if len(counts) <= 2 * _MAX_CLASSES:
        slant: Any = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        is_long = max(map(len, evaluation.answers)) > 3
        axes.set_xticks(range(counts.shape[1]), evaluation.answers, **slant if is_long else {})
        axes.set_yticks(range(len(counts)), evaluation.classes)
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, counts[row, column], ha="center", va="center", color=colour)
    return figure


@_styled
def trials(searched: Sequence[Trial]) -> Figure:
    """Accuracy by trial and by learning rate, from `model.results.trials`."""
    done = sorted((trial for trial in searched if not trial.error), key=lambda t: t.number)
    numbers, scores = [t.number for t in done], np.array([t.val_accuracy for t in done])
    figure = _Figure((9, 3.4), layout="constrained")
    by_trial, by_rate = figure.subplots(1, 2, sharey=True)
    by_trial.plot(numbers, [trial.accuracy for trial in done], "x", label="Training")
    by_trial.plot(numbers, scores, "o", label="Validation", color="C1")
    by_trial.step(numbers, np.maximum.accumulate(scores), "C1", where="post", label="Best so far")
    by_trial.set(xlabel="Trial", ylabel="Accuracy")
    by_trial.xaxis.set_major_locator(MaxNLocator(integer=True))
    by_trial.yaxis.set_major_formatter(PercentFormatter(1))
    by_rate.semilogx([trial.values["learning_rate"] for trial in done], scores, "o", color="C1")
    by_rate.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    by_rate.xaxis.set_major_formatter("{x:g}")
    by_rate.tick_params(which="minor", labelbottom=False)
    by_rate.set_xlabel("Learning rate")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


def before_and_after(clip: PathLike | np.ndarray, sampling_rate: int) -> tuple[Clip, Clip]:
    """A clip's samples and rate, as they are and resampled. An array is at `sampling_rate`."""
    if isinstance(clip, str | os.PathLike):
        samples, rate = read_sound(Path(clip)), describe_sound(Path(clip)).sampling_rate
    else:
        samples, rate = np.asarray(clip, np.float32), sampling_rate
    samples = samples[: _MAX_SECONDS * rate]
    return (samples, rate), (resample(samples, rate, sampling_rate), sampling_rate)


def _spectrogram(samples: np.ndarray, rate: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    size = round(0.02 * rate)
    samples = np.pad(samples, (0, max(0, 2 * size - len(samples))))
    hertz, seconds, power = signal.spectrogram(
        samples, rate, "hann", size, size // 2, detrend=False
    )
    return hertz, seconds, 10 * np.log10(power + 1e-16)


@_styled
def _curves(history: Any, metric: str) -> Figure:
    logs = getattr(history, "history", history)
    figure = _Figure((4.5, 3.2), layout="constrained")
    axes = figure.subplots()
    for key, name in ((metric, "Training"), (f"val_{metric}", "Validation")):
        if key in logs:
            axes.plot(range(1, len(logs[key]) + 1), logs[key], ".-", label=name, markersize=3)
    axes.set(xlabel="Epoch", ylabel=metric.capitalize())
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False)
    return figure


def _class_samples(data: Data, labels: str | None, count: int) -> dict[str, list[Example]]:
    examples = find_examples(data, labels=labels)
    samples = {}
    for name in classes_of(examples)[:_MAX_CLASSES]:
        members = [example for example in examples if example.label == name]
        chosen = np.linspace(0, len(members) - 1, min(count, len(members))).astype(int)
        samples[name] = [members[index] for index in chosen]
    return samples
