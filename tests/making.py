"""Test inputs, and ways to run the product in another process."""

import os
import subprocess
import sys

import av
import numpy as np
import pillow_heif
import soundfile
from PIL import Image

import keras_signclf as ksc

pillow_heif.register_heif_opener()  # To write HEIC. The library reads it with pi-heif.


def tone(hertz=440, rate=16000, seconds=1.0):
    return (0.5 * np.sin(2 * np.pi * hertz * np.arange(int(rate * seconds)) / rate)).astype("f")


def pitch(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


def write_sound(path, samples=None, rate=16000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, tone(rate=rate) if samples is None else samples, rate, **options)
    return path


def write_container(path, samples, rate, codec, bit_rate=None, layout="mono", **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", **options) as container:
        stream = container.add_stream(codec, rate, layout=layout)
        if bit_rate:
            stream.codec_context.bit_rate = bit_rate
        channels = np.tile(samples.astype("f"), (1 if layout == "mono" else 2, 1))
        for start in range(0, len(samples), 1024):
            frame = av.AudioFrame.from_ndarray(channels[:, start:][:, :1024].copy(), "fltp", layout)
            frame.rate, frame.pts = rate, start
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_picture(path, pixels=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if pixels is None:
        pixels = np.random.default_rng(list(os.fsencode(path)[-40:])).integers(256, size=(8, 8, 3))
    Image.fromarray(pixels.astype("uint8")).save(path, **options)
    return path


def write_video(path, frames, rate=10, codec="ffv1", rotation=0, sound=None, **options):
    """`rotation` is the turn to the left, in degrees, that makes the frames upright."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as video:
        track = video.add_stream(codec, rate, **options)
        track.codec_context.height, track.codec_context.width = frames[0].shape[:2]
        if rotation:
            track.set_display_rotation(rotation)
        if sound is not None:
            speaker = video.add_stream("aac", 16000, layout="mono")
            block = av.AudioFrame.from_ndarray(sound[None], "fltp", "mono")
            block.rate, block.pts = 16000, 0
            video.mux([*speaker.encode(block), *speaker.encode()])
        for pixels in frames:
            video.mux(
                track.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24"))
            )
        video.mux(track.encode())
    return path


def sliding_square(places, size=(48, 64)):
    """Frames in which a bright square has its left edge at each of `places`."""
    frames = np.full((len(places), *size, 3), 40, "uint8")
    for frame, left in zip(frames, places, strict=True):
        frame[8:20, int(left) : int(left) + 12] = 230
    return frames


def python(*arguments, env=None, check=True, **options):
    command = [sys.executable, *map(str, arguments)]
    env = os.environ | (env or {})
    done = subprocess.run(command, capture_output=True, text=True, env=env, timeout=600, **options)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def signclf(*arguments, **options):
    return python("-m", "keras_signclf", *arguments, **options)


def stored_training_data():
    """What the models in `stored/format_3` were trained on."""
    values = np.sin(np.arange(8 * 3072.0) ** 1.5).reshape(8, -1)
    pictures = np.rint(127 * (values + 1)).astype("uint8").reshape(8, 32, 32, 3)
    labels = ["a", "b"] * 4
    return {
        "sound.keras": (np.rint(9000 * values).astype("int16"), labels),
        "head.keras": (pictures, labels),
    }


def draw(make, classes, per_class, seed, *arguments):
    random, labels = np.random.default_rng(seed), list(classes) * per_class
    return [make(label, random, *arguments) for label in labels], labels


def answers(model, inputs):
    return [answer.label or answer.reason for answer in ksc.predict(model, inputs)]
