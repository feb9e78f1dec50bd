"""Matplotlib figures of data and results. Show one in a notebook, or call its `savefig`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from matplotlib.figure import Figure

from .core.example import Source, classes_of
from .kinds.picture.input import ImageInput
from .kinds.picture.preview import draw_photo_grid
from .kinds.sound.input import AudioInput
from .kinds.sound.preview import draw_amplitude_spectrum, draw_spectrograms, draw_surface
from .reports.charts import draw_confusion, draw_curves, draw_trials
from .reports.evaluation import Evaluation
from .reports.trial import Trial
from .sources.finding import Data, find_examples
from .sources.rows import as_source
from .sources.unlabelled import Input

if TYPE_CHECKING:
    import keras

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

History: TypeAlias = "Mapping[str, Sequence[float]] | keras.callbacks.History"


def spectrograms(data: Data, *, sampling_rate: int = 30000, labels: str | None = None) -> Figure:
    """Draws one clip of each class, before and after resampling.

    Args:
        data: Labelled sounds, in any form that `train` takes. The first 30 classes are drawn.
        sampling_rate: To resample to, in hertz. Arrays are taken to be at it.
        labels: A regular expression that finds the label in a file's name.

    Returns:
        A figure with a row for each class.

    Raises:
        InputError: If the data holds no sounds, or one cannot be read.

    Examples:
        >>> ksc.plots.spectrograms("sounds", sampling_rate=8000).savefig("spectrograms.png")
    """
    return draw_spectrograms(_by_class(data, labels, AudioInput.kind), sampling_rate)


def spectrogram_surface(clip: Input, *, sampling_rate: int = 30000) -> Figure:
    """Draws the log spectrogram of a clip's first 10 seconds as a 3-D surface.

    Args:
        clip: A sound file, or samples.
        sampling_rate: To resample to, in hertz. An array is taken to be at it.

    Returns:
        A figure of power in decibels, by time and frequency.

    Raises:
        InputError: If the clip cannot be read.

    Examples:
        >>> ksc.plots.spectrogram_surface("sounds/chirp/synthetic_0.wav").savefig("surface.png")
    """
    return draw_surface(as_source(clip, "The clip"), sampling_rate)


def amplitude_spectrum(clip: Input, *, sampling_rate: int = 30000) -> Figure:
    """Draws `2 / N * |FFT|` of a clip's first 10 seconds, before and after resampling.

    Args:
        clip: A sound file, or samples.
        sampling_rate: To resample to, in hertz. An array is taken to be at it.

    Returns:
        A figure with the two spectra side by side.

    Raises:
        InputError: If the clip cannot be read.

    Examples:
        >>> figure = ksc.plots.amplitude_spectrum("sounds/beep/synthetic_0.wav")
        >>> [axes.get_title() for axes in figure.axes]
        ['Before: 16000 Hz', 'After: 30000 Hz']
    """
    return draw_amplitude_spectrum(as_source(clip, "The clip"), sampling_rate)


def photo_grid(data: Data, *, per_class: int = 8, labels: str | None = None) -> Figure:
    """Draws some photos of each class, spread evenly over its files.

    Args:
        data: Labelled pictures, in any form that `train` takes. The first 30 classes are drawn.
        per_class: The number of photos in a row.
        labels: A regular expression that finds the label in a file's name.

    Returns:
        A figure with a row for each class.

    Raises:
        InputError: If the data holds no pictures, or one cannot be read.

    Examples:
        >>> [axes.get_ylabel() for axes in ksc.plots.photo_grid("signs").axes]
        ['fist', 'five', 'two']
    """
    return draw_photo_grid(_by_class(data, labels, ImageInput.kind), per_class)


def loss_curves(history: History) -> Figure:
    """Draws the loss by epoch.

    Args:
        history: `model.results.history`, or what Keras's `fit` returns.

    Returns:
        A figure with a line for training and, if there was any, one for validation.

    Examples:
        >>> ksc.plots.loss_curves({"loss": [1.1, 0.6], "val_loss": [1.0, 0.7]}).savefig("loss.png")
    """
    return draw_curves(history if isinstance(history, Mapping) else history.history, "loss")


def accuracy_curves(history: History) -> Figure:
    """Draws the accuracy by epoch.

    Args:
        history: `model.results.history`, or what Keras's `fit` returns.

    Returns:
        A figure with a line for training and, if there was any, one for validation.

    Examples:
        >>> ksc.plots.accuracy_curves({"accuracy": [0.4, 0.9]}).savefig("accuracy.png")
    """
    return draw_curves(history if isinstance(history, Mapping) else history.history, "accuracy")


def confusion_matrix(evaluation: Evaluation) -> Figure:
    """Draws the counts of true classes by answers, shaded by their share of the true class.

    Args:
        evaluation: What `evaluate` or `cross_validate` returns.

    Returns:
        A square figure. With more than 60 classes it has only the shades.

    Examples:
        >>> scores = ksc.evaluate("sounds.keras", "new_sounds")
        >>> ksc.plots.confusion_matrix(scores).savefig("confusion.png")
    """
    return draw_confusion(evaluation.confusion, evaluation.classes, evaluation.answers)


def trials(searched: Sequence[Trial]) -> Figure:
    """Draws a search's accuracy by trial and by learning rate.

    Args:
        searched: `model.results.trials`, of a model from `tune`.

    Returns:
        A figure with the two views side by side.

    Examples:
        >>> model = ksc.tune("signs", model="sign_cnn", max_trials=2, epochs=1)
        >>> ksc.plots.trials(model.results.trials).savefig("trials.png")
    """
    return draw_trials(searched)


def _by_class(data: Data, labels: str | None, kind: str) -> dict[str, list[Source]]:
    examples, sources = find_examples(data, labels=labels, kind=kind), defaultdict(list)
    for example in examples:
        sources[example.label].append(example.source)
    return {name: sources[name] for name in classes_of(examples)}
