"""`scan` and `iter_scan`."""

from collections.abc import Iterator

from ..core import progress
from ..core.errors import InputError, check_range
from ..detection.events import Event, find_events, is_background
from ..kinds.sound.files import stream_sound
from ..kinds.sound.input import AudioInput
from ..runtimes.loading import Model, resolve
from ..runtimes.running import classifier_for
from ..sources.rows import as_source
from ..sources.unlabelled import Input


def scan(
    model: Model,
    recording: Input,
    *,
    threshold: float = 0.5,
    background: str | None = None,
    sampling_rate: int | None = None,
    verbose: bool = True,
) -> list[Event]:
    """Finds and names the sounds in a long recording.

    Args:
        model: A sound model from this library, or the path of its file or its export.
        recording: A sound file of any length, "-" for standard input, its bytes, or samples.
        threshold: The least confidence to report, from 0 to 1.
        background: The class that is never reported. By default, any class that has "background" in
            its name or is called "silence".
        sampling_rate: Of any arrays of samples, in hertz. By default they are taken to be at the
            model's rate.
        verbose: Says on stderr what is missing from a damaged recording.

    Returns:
        The events in order, each with its `start` and `end` in seconds, `label` and `confidence`.

    Raises:
        InputError: If the model takes no sounds, or the recording cannot be read.

    Examples:
        >>> chirp, rate = soundfile.read("new_sounds/chirp/synthetic_0.wav")
        >>> (event,) = ksc.scan("sounds.keras", np.pad(chirp, 4 * rate), sampling_rate=rate)
        >>> event.label, round(event.start)
        ('chirp', 4)
    """
    events = iter_scan(
        model,
        recording,
        threshold=threshold,
        background=background,
        sampling_rate=sampling_rate,
        verbose=verbose,
    )
    return list(events)


def iter_scan(
    model: Model,
    recording: Input,
    *,
    threshold: float = 0.5,
    background: str | None = None,
    sampling_rate: int | None = None,
    verbose: bool = True,
) -> Iterator[Event]:
    """Like `scan`, but yields the events as they are found, in constant memory.

    Args:
        model: A sound model from this library, or the path of its file or its export.
        recording: A sound file of any length, "-" for standard input, its bytes, or samples.
        threshold: The least confidence to report, from 0 to 1.
        background: The class that is never reported. By default, any class that has "background" in
            its name or is called "silence".
        sampling_rate: Of any arrays of samples, in hertz. By default they are taken to be at the
            model's rate.
        verbose: Says on stderr what is missing from a damaged recording.

    Returns:
        The events in order, each with its `start` and `end` in seconds, `label` and `confidence`.

    Raises:
        InputError: If the model takes no sounds, or the recording cannot be read.

    Examples:
        >>> next(ksc.iter_scan("sounds.keras", "new_sounds/chirp/synthetic_0.wav")).label
        'chirp'
    """
    model, description = resolve(model)
    spec, names = description.input, description.class_names
    if not isinstance(spec, AudioInput):
        raise InputError(
            f"`scan` needs a sound model, but this one takes {spec.kind}s. Use `predict`."
        )
    check_range("threshold", threshold, 0, 1)
    if background is not None and background not in names:
        raise InputError(
            f'The model has no class "{background}". It knows: {progress.listed(names)}.'
        )
    hidden = {background} if background else set(filter(is_background, names))
    blocks = stream_sound(as_source(recording, "The recording", sampling_rate), spec.sampling_rate)
    events = find_events(blocks, classifier_for(model, description), description, spec, hidden)
    return (e for e in progress.with_verbosity(events, verbose) if e.confidence >= threshold)
