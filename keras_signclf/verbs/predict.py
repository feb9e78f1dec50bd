"""`predict` and `iter_predict`."""

from collections.abc import Iterator
from dataclasses import replace

from ..core import progress
from ..core.description import Description
from ..core.errors import UnreadableFile, handle_unreadable
from ..core.example import InMemory, Source
from ..kinds import KINDS
from ..reports.prediction import Prediction
from ..runtimes.loading import Model, resolve
from ..runtimes.running import Classified, classify_sources
from ..sources.unlabelled import Inputs, find_sources


def predict(
    model: Model,
    inputs: Inputs,
    *,
    guess: bool = False,
    sampling_rate: int | None = None,
    skip_bad: bool = False,
    verbose: bool = True,
) -> list[Prediction]:
    """Classifies sounds, pictures or videos.

    Args:
        model: A model from this library, or the path of a `.keras`, `.tflite` or `.onnx` file.
        inputs: One input or many: paths of files, folders or zip archives, arrays, Pillow images,
            bytes, open files, a pandas column, or a `tf.data` dataset. Samples are (samples,), with
            any channels on either axis. Pixels are (height, width, 3) in 0..255, and a video is
            (frames, height, width, 3). An array with one more axis in front is a batch.
        guess: Names the likeliest class even for an input that seems to be none of them.
        sampling_rate: Of any arrays of samples, in hertz. By default they are taken to be at the
            model's rate.
        skip_bad: Gives an unreadable input a prediction with an `error`, in place of raising.
        verbose: Says on stderr what is missing from a damaged file, or one at too low a rate.

    Returns:
        A prediction for each input, in order, with `path`, `label`, `confidence` and `scores`. For
        an input that is none of the classes, a silent clip, or a photo with no hand, `label` is
        None and `reason` is "unknown", "silent" or "no hand". A hand model also gives the
        `hands` in a photo, each with its `box`, `landmarks` and `side`.

    Raises:
        InputError: If the model cannot be opened, or an input cannot be read.

    Examples:
        >>> ksc.predict("sounds.keras", "new_sounds/knock/synthetic_0.wav")[0].label
        'knock'
        >>> ksc.predict("sounds.keras", np.zeros(44100), sampling_rate=44100)[0].reason
        'silent'
    """
    predictions = list(
        iter_predict(model, inputs, guess=guess, sampling_rate=sampling_rate, verbose=verbose)
    )
    if not skip_bad:
        errors = [
            UnreadableFile(prediction.path or f"Input {number}", prediction.error)
            for number, prediction in enumerate(predictions)
            if prediction.error
        ]
        handle_unreadable(errors, len(predictions), skip_bad)
    return predictions


def iter_predict(
    model: Model,
    inputs: Inputs,
    *,
    guess: bool = False,
    sampling_rate: int | None = None,
    verbose: bool = True,
) -> Iterator[Prediction]:
    """Like `predict`, but yields each answer as soon as its batch is done.

    Args:
        model: A model from this library, or the path of a `.keras`, `.tflite` or `.onnx` file.
        inputs: One input or many, in any form that `predict` takes.
        guess: Names the likeliest class even for an input that seems to be none of them.
        sampling_rate: Of any arrays of samples, in hertz. By default they are taken to be at the
            model's rate.
        verbose: Says on stderr what is missing from a damaged file, or one at too low a rate.

    Returns:
        A prediction for each input, in order. That of an unreadable one has only its `error`.

    Raises:
        InputError: If the model cannot be opened.

    Examples:
        >>> next(ksc.iter_predict("sounds.keras", ["gone.wav"])).error
        'No such file or directory.'
    """
    model, description = resolve(model)
    sources = find_sources(inputs, description.input, sampling_rate)
    results = progress.with_verbosity(classify_sources(model, description, sources), verbose)
    return (
        _prediction(source, result, description, guess)
        for source, result in zip(sources, results, strict=True)
    )


def _prediction(
    source: Source, result: Classified | UnreadableFile, description: Description, guess: bool
) -> Prediction:
    path = None if isinstance(source, InMemory) else str(source)
    if isinstance(result, UnreadableFile):
        return Prediction(path, error=result.reason)
    _, outcome = result
    hands = KINDS[description.input.kind].hands(source, outcome.sightings)
    return replace(Prediction.of(path, outcome, description.class_names, guess), hands=hands)
