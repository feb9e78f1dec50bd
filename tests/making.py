"""Test inputs, and ways to run the product in another process."""

import os
import subprocess
import sys

import av
import numpy as np
import pillow_heif
import soundfile
from PIL import Image

pillow_heif.register_heif_opener()  # To write HEIC. The library reads it with pi-heif.


def tone(hertz=440, rate=16000, seconds=1.0):
    return (0.5 * np.sin(2 * np.pi * hertz * np.arange(int(rate * seconds)) / rate)).astype("f")


def pitch(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


def write_sound(path, samples=None, rate=16000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, tone(rate=rate) if samples is None else samples, rate, **options)
    return path


def write_container(path, samples, rate, codec):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


def write_picture(path, pixels=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if pixels is None:
        pixels = np.random.default_rng(list(os.fsencode(path)[-40:])).integers(256, size=(8, 8, 3))
    Image.fromarray(pixels.astype("uint8")).save(path, **options)
    return path


def python(*arguments, env=None, check=True, **options):
    command = [sys.executable, *map(str, arguments)]
    env = os.environ | (env or {})
    done = subprocess.run(command, capture_output=True, text=True, env=env, timeout=600, **options)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def signclf(*arguments, **options):
    return python("-m", "keras_signclf", *arguments, **options)
