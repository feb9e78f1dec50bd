"""Prints the hand sign in a video file or a webcam whenever it changes.

The first webcam is `/dev/video0 --format v4l2` on Linux, `0 --format avfoundation` on macOS, and
`"video=ITS NAME" --format dshow` on Windows.
"""

import argparse
import math
import time

import av

import keras_signclf as ksc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="an exported file starts and answers fastest")
parser.add_argument("video")
parser.add_argument("--format", help="the camera's driver")
options = parser.parse_args()

model = ksc.load(options.model)
shown, due = "", -math.inf
camera = {"framerate": "30"} if options.format else {}
with av.open(options.video, format=options.format, options=camera) as video:
    for frame in video.decode(video=0):
        if frame.time < due:
            continue
        start = time.perf_counter()
        (answer,) = ksc.predict(model, frame.to_ndarray(format="rgb24"))
        # Ten looks a second, or fewer on a slow machine, so as never to fall behind a camera.
        due = frame.time + max(0.1, time.perf_counter() - start if options.format else 0)
        if (text := answer.label or answer.reason) != shown:
            print(f"{frame.time:.1f} s: {text}", flush=True)
            shown = text
