"""Prints each sign in a video file, or in front of the camera: live_signs.py MODEL [VIDEO]"""

import sys

import keras_signclf as ksc

model, video = sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else "camera"
for event in ksc.iter_scan(model, video):
    print(f"{event.start:.1f} s: {event.label}", flush=True)
