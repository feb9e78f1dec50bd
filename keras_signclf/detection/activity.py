"""Cutting a stream of samples into stretches that stand out from the noise, and the rest."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ..kinds.sound.levels import band_power, frame_sizes

_BLOCK = 50  # Frames, of 10 ms, that are judged together.
_NOISE_BLOCKS, _FIRST_BLOCKS = 16, 6  # The noise is taken from the past, once there is enough.
_SMOOTHING = 5
_START_DB, _HOLD_DB = 8.0, 4.0
_MAX_GAP, _MARGIN = 20, 3  # Frames.
_DEPTH_DB = 40  # A tail this far below its peak has ended, even in digital silence.
_QUIETEST = 1e-12  # Under the noise of 16-bit samples.


@dataclass(frozen=True)
class Stretch:
    """`samples` from the sample `start` on. A long sound is several, each `continued` but one."""

    start: int
    samples: np.ndarray
    stands_out: bool
    continued: bool = False


def stretches(blocks: Iterable[np.ndarray], rate: int, length: int) -> Iterator[Stretch]:
    """Yields each sound, in pieces if it is over twice `length` samples, and the lulls between.

    A lull comes in pieces of `length` or a second. Memory does not grow with the stream.
    """
    step = frame_sizes(rate)[1]
    piece = max(length, rate) // step
    held: list[np.ndarray] = []  # The frames from number `first` on.
    first = quiet = 0
    peak = 0.0
    onset: int | None = None
    is_event = continued = False

    def take(count: int) -> tuple[int, np.ndarray]:
        nonlocal first
        start, samples = first * step, np.concatenate([np.zeros(0, "f"), *held[:count]])
        first += len(held[:count])
        del held[:count]
        return start, samples

    ending = [(np.zeros(0, "f"), 0.0, 0.0)] * (_MAX_GAP + 1)
    for samples, excess, power in itertools.chain(_frames(blocks, rate), ending):
        held.append(samples)
        is_loud = excess > _HOLD_DB and power > peak * 10 ** (-_DEPTH_DB / 10)
        if is_loud and onset is None:
            onset = max(0, len(held) - 1 - _MARGIN)
        if onset is None:
            if len(held) >= piece + _MARGIN:
                yield Stretch(*take(piece), stands_out=False)
            continue
        quiet, peak = 0 if is_loud else quiet + 1, max(peak, power)
        if not is_event and excess > _START_DB:
            take(onset)
            onset, is_event = 0, True
        if is_event and quiet > _MAX_GAP:
            yield Stretch(*take(len(held) - quiet + _MARGIN), True, continued)
        elif is_event and len(held) - quiet >= 2 * piece:
            yield Stretch(*take(piece), True, continued)
            continued = True
        if quiet > (_MAX_GAP if is_event else _SMOOTHING) or len(held) > 3 * piece:
            onset, is_event, continued, peak, quiet = None, False, False, 0.0, 0


def _frames(blocks: Iterable[np.ndarray], rate: int) -> Iterator[tuple[np.ndarray, float, float]]:
    """Each frame's own samples, its decibels above the noise around it, and its power."""
    context: deque[np.ndarray] = deque(maxlen=_NOISE_BLOCKS)
    waiting: deque[tuple[np.ndarray, np.ndarray]] = deque()
    step = frame_sizes(rate)[1]

    def judge() -> Iterator[tuple[np.ndarray, float, float]]:
        samples, power = waiting.popleft()
        # The noise's mean lies about 2 dB over its lower fifth.
        floor = 1.5 * np.quantile(np.concatenate(context), 0.2, axis=0) + _QUIETEST
        # Bands that hold next to nothing, as above a codec's limit, flicker without meaning.
        floor += 1e-4 * floor.max()
        ratios = np.sort(power / floor, axis=1)
        excess = 10 * np.log10(ratios[:, -4:].mean(axis=1) + 1e-9)
        own = (samples[start : start + step] for start in range(0, len(samples), step))
        return zip(own, excess.tolist(), power.sum(axis=1).tolist(), strict=False)

    for samples, power in _smoothed_blocks(blocks, rate):
        context.append(power)
        waiting.append((samples, power))
        while waiting and len(context) >= _FIRST_BLOCKS:
            yield from judge()
    while waiting:
        yield from judge()


def _smoothed_blocks(
    blocks: Iterable[np.ndarray], rate: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Regroups the stream into `_BLOCK` frames, each with its band power averaged over 50 ms."""
    size, step = frame_sizes(rate)
    length, needed = _BLOCK * step, (_BLOCK - 1) * step + size
    recent: np.ndarray | None = None

    def block(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        nonlocal recent
        # The ends repeat the nearest frame's power. Padded samples would make a click there.
        parts = [] if recent is None else [recent]
        if len(samples) >= size or recent is None:
            parts.append(band_power(samples[:needed], rate))
        power, lacking = np.concatenate(parts), _SMOOTHING - 1 if recent is None else 0
        after = _BLOCK + _SMOOTHING - 1 - lacking - len(power)
        power = np.pad(power, [(lacking, after), (0, 0)], "edge")
        recent, own = power[_BLOCK:], samples[:length]
        windows = np.lib.stride_tricks.sliding_window_view(power, _SMOOTHING, axis=0)
        return own, windows.mean(axis=2)[: -(-len(own) // step)]

    buffer = np.zeros(0, np.float32)
    for arrived in blocks:
        buffer = np.concatenate([buffer, arrived])
        while len(buffer) >= needed:
            yield block(buffer)
            buffer = buffer[length:]
    while len(buffer):
        yield block(buffer)
        buffer = buffer[length:]
