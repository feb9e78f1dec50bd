"""MediaPipe Hands as it follows up to two hands through a video. It names no sign."""

import sys

import av
import mediapipe

with av.open(sys.argv[1]) as video, mediapipe.solutions.hands.Hands(max_num_hands=2) as hands:
    video.streams.video[0].codec_context.thread_type = "AUTO"
    for frame in video.decode(video=0):
        hands.process(frame.to_ndarray(format="rgb24"))
