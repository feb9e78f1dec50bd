"""`scan`, `iter_scan` and `window_scores`."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from ..core import progress
from ..core.errors import check_range
from ..core.writing import PathLike, check_output
from ..detection.detectors import detector_for
from ..detection.recordings import for_each_recording
from ..reports.event import Event, WindowScores
from ..runtimes.loading import Model
from ..sources.unlabelled import Inputs, find_recordings


def scan(
    model: Model,
    recording: Inputs,
    *,
    threshold: float | None = None,
    background: str | None = None,
    clips: PathLike | None = None,
    sampling_rate: int | None = None,
    skip_bad: bool = True,
    verbose: bool = True,
) -> list[Event]:
    """Finds and names the sounds or the signs in long recordings.

    A sound model scores overlapping windows of the length that it was trained on, and the windows
    that hold one sound become one event. In a video, a model of photos gives an event for each sign
    that is held, and a model of videos one for each sign that is made.

    Args:
        model: A model from this library, or the path of its file or its export.
        recording: One recording or many: sound or video files of any length, folders, bytes or
            arrays. "microphone" and "camera" are the system's own, and "-" is sound on standard
            input.
        threshold: The least confidence to report, from 0 to 1. By default, the one that was
            fitted in training, or else 0.5. A movement counts unless it is unknown.
        background: A class never to report. Nor is one that has "background" in its name or is
            called "silence".
        clips: A folder to save each event in, as a file in a folder for its class.
        sampling_rate: In hertz, of any arrays of samples, which by default are at the model's
            rate. With it, standard input may also be mono 16-bit samples with no header.
        skip_bad: Of many recordings, the others are scanned whether or not one is unreadable.
            This then warns of it at the end, in place of raising.
        verbose: Shows progress on stderr, and what is missing from a recording.

    Returns:
        Each recording's events in order, with `start` and `end` in seconds, `label`, `confidence`
        and `path`.

    Raises:
        InputError: If the model cannot be opened, or no recording can be read.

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
        clips=clips,
        sampling_rate=sampling_rate,
        skip_bad=skip_bad,
        verbose=verbose,
    )
    by_recording = (own for _, own in groupby(events, lambda event: event.path))
    return [event for own in by_recording for event in sorted(own, key=lambda event: event.start)]


def iter_scan(
    model: Model,
    recording: Inputs,
    *,
    threshold: float | None = None,
    background: str | None = None,
    clips: PathLike | None = None,
    sampling_rate: int | None = None,
    skip_bad: bool = True,
    verbose: bool = True,
) -> Iterator[Event]:
    """Like `scan`, but yields each event when it has ended, in constant memory.

    Args:
        model: A model from this library, or the path of its file or its export.
        recording: One recording or many: sound or video files of any length, folders, bytes or
            arrays. "microphone" and "camera" are the system's own, and "-" is sound on standard
            input.
        threshold: The least confidence to report, from 0 to 1. By default, the one that was
            fitted in training, or else 0.5. A movement counts unless it is unknown.
        background: A class never to report. Nor is one that has "background" in its name or is
            called "silence".
        clips: A folder to save each event in, as a file in a folder for its class.
        sampling_rate: In hertz, of any arrays of samples, which by default are at the model's
            rate. With it, standard input may also be mono 16-bit samples with no header.
        skip_bad: Of many recordings, the others are scanned whether or not one is unreadable.
            This then warns of it at the end, in place of raising.
        verbose: Shows progress on stderr, and what is missing from a recording.

    Returns:
        The events, with `start` and `end` in seconds, `label`, `confidence` and `path`.

    Raises:
        InputError: If the model cannot be opened, or no recording can be read.

    Examples:
        >>> next(ksc.iter_scan("sounds.keras", "new_sounds/chirp/synthetic_0.wav")).label
        'chirp'
    """
    if threshold is not None:
        check_range("threshold", threshold, 0, 1)
    check_output(clips and Path(clips, "clip.wav"), ".wav")
    detector = detector_for(model, background)
    events_in = partial(detector.events, threshold=threshold, clips=clips, raw_rate=sampling_rate)
    sources = find_recordings(recording, detector.recording_input, sampling_rate)
    return progress.with_verbosity(for_each_recording(sources, events_in, skip_bad), verbose)


def window_scores(
    model: Model,
    recording: Inputs,
    *,
    background: str | None = None,
    sampling_rate: int | None = None,
    skip_bad: bool = True,
    verbose: bool = True,
) -> Iterator[WindowScores]:
    """Yields the scores of each window that `scan` makes its events from.

    In a video, a window is a frame or, for a model of videos, a movement.

    Args:
        model: A model from this library, or the path of its file or its export.
        recording: One recording or many: sound or video files of any length, folders, bytes or
            arrays. "microphone" and "camera" are the system's own, and "-" is sound on standard
            input.
        background: A class never to report. Nor is one that has "background" in its name or is
            called "silence".
        sampling_rate: In hertz, of any arrays of samples, which by default are at the model's
            rate. With it, standard input may also be mono 16-bit samples with no header.
        skip_bad: Of many recordings, the others are scanned whether or not one is unreadable.
            This then warns of it at the end, in place of raising.
        verbose: Shows progress on stderr, and what is missing from a recording.

    Returns:
        For each window its `start` and `end` in seconds, the `confidence` that it holds an event,
        the `scores` of the classes, and the `path`.

    Raises:
        InputError: If the model cannot be opened, or no recording can be read.

    Examples:
        >>> windows = ksc.window_scores("sounds.keras", np.zeros(16000))
        >>> [(window.start, window.confidence) for window in windows][:2]
        [(0.0, 0.0), (0.125, 0.0)]
    """
    detector = detector_for(model, background)
    windows_in = partial(detector.windows, raw_rate=sampling_rate)
    sources = find_recordings(recording, detector.recording_input, sampling_rate)
    return progress.with_verbosity(for_each_recording(sources, windows_in, skip_bad), verbose)
