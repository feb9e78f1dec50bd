"""Sounds as a `Kind`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ...core.description import ModelInput
from ...core.errors import UnreadableFile
from ...core.example import Example, Source, Stretch, decoded_value
from ...core.hand import Hand
from ..kind import Fault, Kind, Measurement, Preview
from .arrays import holds_several_clips, looks_like_samples
from .augmentation import vary_samples
from .conditions import SoundConditions, without_highs
from .files import Clip, describe_sound, read_clip, read_stretches, sound_duration
from .fingerprint import COPY_SIMILARITY, sound_fingerprint
from .input import AudioInput
from .levels import energy_band, is_clipped, is_silent
from .shapes import shape_of_annotations, shape_of_clips
from .synthetic import SOUND_CLASSES, synthetic_sound

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUFFIXES = (
    "wav wave bwf w64 rf64 flac ogg oga opus spx mp3 mp2 aif aiff aifc au snd caf m4a m4b aac "
    "ac3 amr awb wma ape wv tta sph voc weba mka mp4 m4v mov 3gp 3gpp 3g2 webm mkv avi"
)
_PREVIEW_RATE = 16000
_TELEPHONE_HERTZ = 4000
_SILENT = Fault("silent", "Remove them, unless they are a class of their own.")
_CLIPPED = Fault("clipped", "Record with less gain, unless the model will hear such distortion.")
_DAMAGED = Fault("damaged", "What is left of them is read. Get whole copies if you can.")


class Sounds(Kind):
    """Clips of any length and rate, as mono samples."""

    name = AudioInput.kind
    suffixes = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())
    size_options = ("sampling_rate", "duration")
    copy_similarity = COPY_SIMILARITY
    max_share_turned_away = 0.06  # Most of what a sound model hears in use is none of its classes.

    def recognizes(self, source: Source) -> bool:
        value = decoded_value(source)
        if value is not None:
            return isinstance(value, np.ndarray) and looks_like_samples(value)
        try:
            describe_sound(source)
        except UnreadableFile:
            return False
        return True

    def is_batch(self, array: np.ndarray, spec: ModelInput) -> bool:
        return holds_several_clips(array, spec.shape[0])

    def read_input(self, config: dict[str, Any]) -> AudioInput:
        return AudioInput(**config)

    def input_for(self, shape: tuple[int, ...], sampling_rate: int | None) -> AudioInput | None:
        return AudioInput(sampling_rate, shape[0]) if len(shape) == 1 and sampling_rate else None

    def measure(self, source: Source) -> tuple[Measurement, np.ndarray]:
        clip = read_clip(source)
        return _measurement(clip), sound_fingerprint(clip.samples, clip.info.sampling_rate)

    def measure_stretches(
        self, stretches: Sequence[Stretch]
    ) -> Iterator[tuple[Measurement, np.ndarray]]:
        # A stretch is no copy of another, and its length is the event's own.
        for clip in read_stretches(stretches):
            measurement = _measurement(clip)
            del measurement.properties["length"]
            yield measurement, sound_fingerprint(clip.samples[:0], clip.info.sampling_rate)

    def vary(self, batch: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return vary_samples(batch, random)

    def conditions(
        self, spec: ModelInput, examples: Sequence[np.ndarray], backgrounds: Sequence[np.ndarray]
    ) -> SoundConditions:
        heard_rate = cast(AudioInput, spec).heard_rate
        return SoundConditions(heard_rate, spec.shape[0], examples, backgrounds)

    def low_passes(self, spec: ModelInput) -> dict[float, Callable[[np.ndarray], np.ndarray]]:
        highest = spec.sizes["sampling_rate"] / 2
        octaves = np.arange(1, int(np.log2(highest / _TELEPHONE_HERTZ)) + 1).tolist()
        return {highest / 2**n: partial(without_highs, share_kept=0.5**n) for n in octaves}

    def duration(self, source: Source, spec: ModelInput | None = None) -> float:
        return sound_duration(source, spec.sizes["sampling_rate"] if spec else None)

    def probes(self, spec: ModelInput, count: int) -> list[np.ndarray]:
        random, rate = np.random.default_rng(0), cast(AudioInput, spec).heard_rate
        return [synthetic_sound(name, random, rate) for name in np.resize(SOUND_CLASSES, count)]

    def event_shape(
        self, spec: ModelInput, examples: Sequence[Example], decoded: Sequence[np.ndarray]
    ) -> dict[str, Any]:
        spec, sources = cast(AudioInput, spec), [example.source for example in examples]
        recordings = dict.fromkeys(each.recording for each in sources if isinstance(each, Stretch))
        if not recordings:
            return asdict(shape_of_clips(decoded, spec))
        annotations = [recording.annotations for recording in recordings]
        return asdict(shape_of_annotations(annotations, examples[0].label, spec))

    def preview(self, source: Source, sampling_rate: int | None, hands: Sequence[Hand]) -> Preview:
        from .preview import playable_clips

        return Preview(clips=playable_clips(source, sampling_rate or _PREVIEW_RATE))

    def figures(
        self, by_class: Mapping[str, Sequence[Source]], sampling_rate: int | None
    ) -> dict[str, "Figure"]:
        from .preview import draw_amplitude_spectrum, draw_spectrograms

        rate = sampling_rate or _PREVIEW_RATE
        name, sources = next(iter(by_class.items()))
        return {
            "Spectrograms": draw_spectrograms(by_class, rate),
            f"Amplitude spectrum: {name}": draw_amplitude_spectrum(sources[0], rate),
        }


def _measurement(clip: Clip) -> Measurement:
    samples, rate = clip.samples, clip.info.sampling_rate
    two_digits = float(f"{clip.info.duration:.2g}")
    properties = {
        "rate": f"{rate} Hz",
        "length": f"{two_digits:g} s",
        "channels": str(clip.info.channels),
        "format": clip.info.format,
    }
    checks = {_SILENT: is_silent(samples), _CLIPPED: is_clipped(samples), _DAMAGED: clip.damage}
    faults = tuple(fault for fault, applies in checks.items() if applies)
    band = None if _SILENT in faults else energy_band(samples, rate)
    return Measurement(properties, faults, rate, band)
