"""Synthetic mixtures of real sounds: worse copies of test clips, and long recordings."""

import av
import numpy as np
import soundfile
import soxr

from keras_signclf.kinds.sound.files import read_sound
from keras_signclf.kinds.sound.noise import amplitude, loudness

RATE = 16000
BACKGROUND_LEVEL = 0.02
SECONDS_FOR_AN_EVENT = 5


def at_level(samples, decibels=0):
    """Levels are those of the loudest half second, relative to the background's."""
    return samples * (BACKGROUND_LEVEL * amplitude(decibels) / loudness(samples, RATE))


def joined(paths):
    return np.concatenate([at_level(read_sound(path, RATE)) for path in paths])


def save(path, samples, rate=RATE):
    soundfile.write(path, samples / max(1, np.abs(samples).max()), rate)


def save_at_8_khz(path, clip):
    save(path, soxr.resample(clip, RATE, 8000), 8000)


def save_as_mp3(path, clip):
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libmp3lame", RATE, layout="mono")
        stream.codec_context.bit_rate = 24000
        frame = av.AudioFrame.from_ndarray(clip[None], format="fltp", layout="mono")
        frame.sample_rate = RATE
        file.mux([*stream.encode(frame), *stream.encode(None)])


def saver_over(background):
    random = np.random.default_rng(0)

    def save_over(path, clip):
        start = random.integers(len(background) - len(clip))
        save(path, at_level(clip, 10) + background[start : start + len(clip)])

    return save_over


def worse_copies(rows, folder, suffix, write):
    """The rows of copies that `write(path, clip)` makes, unless they are there already."""
    folder.mkdir(parents=True, exist_ok=True)
    copies = [(folder / f"{label}_{path.stem}{suffix}", label) for path, label in rows]
    if not copies[-1][0].exists():
        for (copy, _), (path, _) in zip(copies, rows, strict=True):
            write(copy, read_sound(path, RATE))
    return copies


def save_recording(path, background, rows=(), decibels=10):
    """Puts one of the clips into each five seconds, and Audacity's labels beside the file."""
    slot, random, labels = SECONDS_FOR_AN_EVENT * RATE, np.random.default_rng(0), ""
    samples = np.resize(background, slot * len(rows) or len(background))
    for number, row in enumerate(random.permutation(len(rows))):
        clip = read_sound(rows[row][0], RATE)[: slot - RATE]
        offset = number * slot + random.integers(RATE // 4, slot - len(clip) - RATE // 4)
        samples[offset:][: len(clip)] += at_level(clip, decibels)
        times = (offset + np.flatnonzero(np.abs(clip) > 0.15 * np.abs(clip).max())) / RATE
        labels += f"{times[0]:.3f}\t{times[-1]:.3f}\t{rows[row][1]}\n"
    save(path, samples)
    path.with_suffix(".txt").write_text(labels)
    return path
