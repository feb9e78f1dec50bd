"""`scan`: finding and naming the events in a recording of any length."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..core.description import Description
from ..core.errors import InputError
from ..core.writing import PathLike
from ..detection.activity import Stretch, stretches
from ..kinds.inputs import AudioInput, check_range
from ..kinds.sound.files import stream_sound, to_mono
from ..kinds.sound.levels import is_silent, steady_spectrum
from ..runtimes.loading import Model, resolve
from ..runtimes.running import runner


@dataclass(frozen=True)
class Event:
    """One sound, from `start` to `end` in seconds."""

    start: float
    end: float
    label: str
    confidence: float

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def scan(model: Model, recording: PathLike | np.ndarray, **options: Any) -> list[Event]:
    """All events of a recording, in order. The arguments are those of `iter_scan`."""
    return list(iter_scan(model, recording, **options))


def iter_scan(
    model: Model,
    recording: PathLike | np.ndarray,
    *,
    threshold: float = 0.5,
    background: str | None = None,
) -> Iterator[Event]:
    """Yields the events of a recording as they are found, in constant memory.

    Args:
        model: A sound model or its path, Keras or exported.
        recording: A file, "-" for standard input, or samples at the model's rate.
        threshold: The least confidence to report.
        background: The class that is never reported. By default, any class that has
            "background" in its name or is called "silence".
    """
    model, description = resolve(model)
    spec, names = description.input, description.class_names
    if not isinstance(spec, AudioInput):
        raise InputError("`scan` needs a sound model, but this one takes pictures. Use `predict`.")
    check_range("threshold", threshold, 0, 1)
    if background is not None and background not in names:
        raise InputError(f'The model has no class "{background}". It knows: {", ".join(names)}.')
    hidden = {background} if background else set(filter(_is_background, names))
    if isinstance(recording, np.ndarray):
        samples, rate = to_mono(recording), spec.sampling_rate
        blocks = (samples[start : start + rate] for start in range(0, len(samples), rate))
        found = stretches(blocks, rate, spec.num_samples)
    else:
        stream = stream_sound(Path(recording), spec.sampling_rate)
        found = stretches(stream, spec.sampling_rate, spec.num_samples)
    events = _join(_classify(model, description, spec, found, hidden))
    return (event for event in events if event.confidence >= threshold)


def _is_background(name: str) -> bool:
    return "background" in name.lower() or name.lower().strip("_") == "silence"


def _classify(
    model: Model,
    description: Description,
    spec: AudioInput,
    found: Iterable[Stretch],
    hidden: set[str],
) -> Iterator[tuple[Event | None, bool]]:
    """Each stretch's event, if it is one, and whether it may carry on the one before."""
    run, rate = runner(model, description), spec.sampling_rate
    steady = {name: s for name, s in description.steady_sounds.items() if name not in hidden}
    for stretch in found:
        allowed = set(description.class_names) - hidden if stretch.stands_out else set()
        spectrum = steady_spectrum(stretch.samples, rate) if allowed or steady else None
        if spectrum is not None:
            allowed = {
                name
                for name, sound in steady.items()
                if np.abs(spectrum - sound["spectrum"]).mean() <= sound["tolerance"]
            }
        event = None
        if allowed and not is_silent(stretch.samples):
            scores = run(spec.stack([spec.decode(stretch.samples)]))[0]
            if (label := description.class_names[scores.argmax()]) in allowed:
                start, end = stretch.start, stretch.start + len(stretch.samples)
                event = Event(
                    round(start / rate, 3), round(end / rate, 3), label, float(scores.max())
                )
        yield event, stretch.continued or spectrum is not None


def _join(pieces: Iterable[tuple[Event | None, bool]]) -> Iterator[Event]:
    """Makes one event of the pieces of a long sound."""
    current = None
    for event, carries_on in pieces:
        touches = current and event and event.start - current.end < 1
        if current and event and touches and carries_on and event.label == current.label:
            confidence = max(current.confidence, event.confidence)
            current = Event(current.start, event.end, event.label, confidence)
            continue
        if current:
            yield current
        current = event
    if current:
        yield current
