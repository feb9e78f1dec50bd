"""Sounds to hear and to see, before and after resampling."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
import soundfile
from matplotlib.figure import Figure
from scipy import signal

from ...core.drawing import MAX_CLASSES_DRAWN, new_figure, styled
from ...core.example import Source
from .arrays import resample
from .files import read_clip
from .input import loudest_part

Signal = tuple[np.ndarray, int]
_SECONDS_DRAWN, _SECONDS_PLAYED = 10, 5
_DEPTH_DB, _WINDOW_SECONDS = 90, 0.02
_MP3_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
_PLAYBACK_PEAK = 0.7


def playable_clips(source: Source, sampling_rate: int) -> dict[str, bytes]:
    """The clip before and after resampling, as MP3 files by their captions."""
    signals = _before_and_after(source, sampling_rate)
    return {
        f"{when} resampling, {rate} Hz": _to_mp3(samples, rate)
        for when, (samples, rate) in zip(("Before", "After"), signals, strict=True)
    }


@styled
def draw_spectrograms(by_class: Mapping[str, Sequence[Source]], sampling_rate: int) -> Figure:
    """The first clip of each class, before and after resampling."""
    names = list(by_class)[:MAX_CLASSES_DRAWN]
    figure = new_figure(9, 0.7 + 1.5 * len(names))
    rows = figure.subplots(len(names), 2, squeeze=False, sharey="row")
    for row, name in zip(rows, names, strict=True):
        signals = _before_and_after(by_class[name][0], sampling_rate)
        views = [_spectrogram(samples, rate) for samples, rate in signals]
        top = views[0][2].max()
        for axes, when, view in zip(row, ("before", "after"), views, strict=True):
            hertz, seconds, level = view
            image = axes.imshow(
                level,
                extent=(0, seconds[-1] + seconds[0], 0, hertz[-1] / 1000),
                cmap="magma",
                origin="lower",
                aspect="auto",
                vmin=top - _DEPTH_DB,
                vmax=top,
            )
            axes.set_title(f"{name}, {when}", fontsize=10, loc="left")
        row[0].set_ylim(0, max(hertz[-1] for hertz, _, _ in views) / 1000)
        figure.colorbar(image, ax=row[1], label="dB", aspect=8)
    figure.supxlabel("Time (s)", fontsize=10)
    figure.supylabel("Frequency (kHz)", fontsize=10)
    return figure


@styled
def draw_surface(source: Source, sampling_rate: int) -> Figure:
    """A clip's log spectrogram as a 3-D surface."""
    _, after = _before_and_after(source, sampling_rate)
    hertz, seconds, level = _spectrogram(*after)
    figure = new_figure(7, 5.5)
    axes = figure.add_subplot(projection="3d")
    level = np.maximum(level, level.max() - _DEPTH_DB)
    times, frequencies = np.meshgrid(seconds, hertz / 1000)
    axes.plot_surface(times, frequencies, level, cmap="magma", rcount=90, ccount=90)
    axes.set(xlabel="Time (s)", ylabel="Frequency (kHz)", zlabel="Power (dB)")
    axes.view_init(35, 55)
    axes.set_box_aspect(None, zoom=0.88)
    return figure


@styled
def draw_amplitude_spectrum(source: Source, sampling_rate: int) -> Figure:
    """`2 / N * |FFT|` of a clip, before and after resampling."""
    figure = new_figure(9, 3)
    row = figure.subplots(1, 2, sharex=True, sharey=True)
    signals = _before_and_after(source, sampling_rate)
    for axes, when, (samples, rate) in zip(row, ("Before", "After"), signals, strict=True):
        amplitude = 2 / len(samples) * np.abs(np.fft.rfft(samples))
        axes.plot(np.fft.rfftfreq(len(samples), 1000 / rate), amplitude, linewidth=0.7)
        axes.set(title=f"{when}: {rate} Hz", xlabel="Frequency (kHz)")
    row[0].set_ylabel("Amplitude")
    return figure


def _before_and_after(source: Source, sampling_rate: int) -> tuple[Signal, Signal]:
    clip = read_clip(source, sampling_rate)
    rate = clip.info.sampling_rate
    samples = clip.samples[: _SECONDS_DRAWN * rate]
    # Resampling leaves nothing of a clip of a few samples, and a spectrogram needs two frames.
    samples = np.pad(samples, (0, max(0, round(3 * _WINDOW_SECONDS * rate) - len(samples))))
    return (samples, rate), (resample(samples, rate, sampling_rate), sampling_rate)


def _spectrogram(samples: np.ndarray, rate: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    size = round(_WINDOW_SECONDS * rate)
    hertz, seconds, power = signal.spectrogram(
        samples, rate, "hann", size, size // 2, detrend=False
    )
    return hertz, seconds, 10 * np.log10(power + 1e-16)


def _to_mp3(samples: np.ndarray, rate: int) -> bytes:
    playable = next((usual for usual in _MP3_RATES if usual >= rate), _MP3_RATES[-1])
    samples = resample(loudest_part(samples, _SECONDS_PLAYED * rate), rate, playable)
    samples = _PLAYBACK_PEAK * samples / max(np.abs(samples).max(), 1e-3)
    soundfile.write(file := io.BytesIO(), samples, playable, format="MP3")
    return file.getvalue()
