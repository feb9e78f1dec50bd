"""`scan`, `iter_scan` and `window_scores`."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ..core import progress
from ..core.errors import check_range
from ..core.example import Source
from ..core.writing import PathLike, check_output
from ..detection.clips import save_clip
from ..detection.recordings import for_each_recording, listen_to, listener_for, path_of
from ..detection.tracking import Tracker
from ..kinds.sound.files import is_live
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
    """Finds and names the sounds in long recordings.

    The model scores overlapping windows of the length that it was trained on, and the windows that
    hold one sound become one event. A recording of one window gets the answer of `predict`.

    Args:
        model: A sound model from this library, or the path of its file or its export.
        recording: One recording or many: sound files of any length, folders, bytes or samples.
            "-" is standard input, and "microphone" the system's default one.
        threshold: The least confidence to report, from 0 to 1. By default, the one that was
            fitted in training, or else 0.5.
        background: A class never to report. Nor is one that has "background" in its name or is
            called "silence".
        clips: A folder to save each event in, as a WAV file in a folder for its class.
        sampling_rate: In hertz, of any arrays of samples, which by default are at the model's
            rate. With it, standard input may also be mono 16-bit samples with no header.
        skip_bad: Of many recordings, the others are scanned whether or not one is unreadable.
            This then warns of it at the end, in place of raising.
        verbose: Shows progress on stderr, and what is missing from a recording.

    Returns:
        Each recording's events in order, with `start` and `end` in seconds, `label`, `confidence`
        and `path`.

    Raises:
        InputError: If the model takes no sounds, or no recording can be read.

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
        model: A sound model from this library, or the path of its file or its export.
        recording: One recording or many: sound files of any length, folders, bytes or samples.
            "-" is standard input, and "microphone" the system's default one.
        threshold: The least confidence to report, from 0 to 1. By default, the one that was
            fitted in training, or else 0.5.
        background: A class never to report. Nor is one that has "background" in its name or is
            called "silence".
        clips: A folder to save each event in, as a WAV file in a folder for its class.
        sampling_rate: In hertz, of any arrays of samples, which by default are at the model's
            rate. With it, standard input may also be mono 16-bit samples with no header.
        skip_bad: Of many recordings, the others are scanned whether or not one is unreadable.
            This then warns of it at the end, in place of raising.
        verbose: Shows progress on stderr, and what is missing from a recording.

    Returns:
        The events, with `start` and `end` in seconds, `label`, `confidence` and `path`.

    Raises:
        InputError: If the model takes no sounds, or no recording can be read.

    Examples:
        >>> next(ksc.iter_scan("sounds.keras", "new_sounds/chirp/synthetic_0.wav")).label
        'chirp'
    """
    if threshold is not None:
        check_range("threshold", threshold, 0, 1)
    check_output(clips and Path(clips, "clip.wav"), ".wav")
    listener = listener_for(model, background)

    def events_in(source: Source) -> Iterator[Event]:
        tracker = Tracker(listener, threshold, is_live(source))
        for heard in listen_to(listener, source, sampling_rate):
            for detection in tracker.push(heard):
                event = detection.as_event(listener, source)
                if clips:
                    save_clip(clips, event, detection.clip, listener.spec.sampling_rate)
                yield event

    sources = find_recordings(recording, listener.spec, sampling_rate)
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

    Args:
        model: A sound model from this library, or the path of its file or its export.
        recording: One recording or many: sound files of any length, folders, bytes or samples.
            "-" is standard input, and "microphone" the system's default one.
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
        InputError: If the model takes no sounds, or no recording can be read.

    Examples:
        >>> windows = ksc.window_scores("sounds.keras", np.zeros(16000))
        >>> [(window.start, window.confidence) for window in windows][:2]
        [(0.0, 0.0), (0.125, 0.0)]
    """
    listener = listener_for(model, background)
    names, rate = listener.description.class_names, listener.spec.sampling_rate

    def windows_in(source: Source) -> Iterator[WindowScores]:
        for heard in listen_to(listener, source, sampling_rate):
            start, end = (round(at / rate, 4) for at in (heard.window.start, heard.window.end))
            scores = dict(zip(names, heard.outcome.probabilities.tolist(), strict=True))
            yield WindowScores(start, end, heard.confidence, scores, path_of(source))

    sources = find_recordings(recording, listener.spec, sampling_rate)
    return progress.with_verbosity(for_each_recording(sources, windows_in, skip_bad), verbose)
