"""The figures of scores, of a fit and of a search."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, PercentFormatter

from ..core.drawing import MAX_CLASSES_DRAWN, new_figure, styled
from .matching import Counts
from .trial import Trial


@styled
def draw_confusion(counts: np.ndarray, classes: Sequence[str], answers: Sequence[str]) -> Figure:
    """Counts of true classes by answers, shaded by their share of the true class."""
    shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    side = min(12, 3 + 0.35 * len(counts))
    figure = new_figure(side, side)
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(xlabel="Answer", ylabel="True class")
    if len(counts) <= 2 * MAX_CLASSES_DRAWN:
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        is_long = max(map(len, answers)) > 3
        axes.set_xticks(range(len(answers)), answers, **slant if is_long else {})
        axes.set_yticks(range(len(classes)), classes)
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, counts[row, column], ha="center", va="center", color=colour)
    return figure


@styled
def draw_rejection(rejected: np.ndarray, kept: np.ndarray, own: tuple[float, float]) -> Figure:
    """Right answers kept by unknowns turned away, and the point of the model's `own` threshold."""
    figure = new_figure(4.8, 3.6)
    axes = figure.subplots()
    axes.plot(rejected, kept, label="Any threshold")
    axes.plot(*own, "o", label="The model's own", clip_on=False)
    axes.set(xlabel="Unknowns turned away", ylabel="Right and kept", xlim=(0, 1), ylim=(0, 1.02))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, loc="lower left")
    return figure


@styled
def draw_thresholds(by_threshold: Mapping[float, Counts], own: float) -> Figure:
    """Precision, recall and F1 of events, and the model's `own` threshold."""
    figure = new_figure(5.5, 3.4)
    axes = figure.subplots()
    for name in ("Precision", "Recall", "F1"):
        shares = [getattr(counts, name.lower()) for counts in by_threshold.values()]
        axes.plot(list(by_threshold), np.array(shares, float), ".-", label=name)
    axes.axvline(own, color="grey", linestyle=":", label="The model's own")
    axes.set(xlabel="Threshold", xlim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    return figure


@styled
def draw_curves(logs: Mapping[str, Sequence[float]], metric: str) -> Figure:
    """A metric by epoch, in training and on validation."""
    figure = new_figure(4.5, 3.2)
    axes = figure.subplots()
    for key, name in ((metric, "Training"), (f"val_{metric}", "Validation")):
        if key in logs:
            axes.plot(range(1, len(logs[key]) + 1), logs[key], ".-", label=name, markersize=3)
    axes.set(xlabel="Epoch", ylabel=metric.capitalize())
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if metric == "accuracy":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    return figure


@styled
def draw_trials(trials: Sequence[Trial]) -> Figure:
    """Accuracy by trial and by learning rate."""
    done = sorted((trial for trial in trials if not trial.error), key=lambda trial: trial.number)
    numbers = [trial.number for trial in done]
    scores = np.array([trial.val_accuracy for trial in done])
    figure = new_figure(9, 3.4)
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
