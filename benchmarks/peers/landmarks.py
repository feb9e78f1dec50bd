"""What hand-sign projects use: MediaPipe Hands' 21 points and a small MLP.

It takes two hands from left to right, with their wrists' places, where the training files have
two. For a video it joins ten evenly spaced frames.
"""

import pickle
from pathlib import Path

import av
import mediapipe
import numpy as np
from command import run
from PIL import Image
from scipy.spatial.distance import pdist
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

NUM_FRAMES = 10
SHARE_TWO_HANDED = 0.1
FEATURES_OF_A_HAND = 63 + 210


def frames_of(path):
    if not path.endswith(".mp4"):
        return [np.asarray(Image.open(path).convert("RGB"))]
    with av.open(path) as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    return [frames[n] for n in np.linspace(0, len(frames) - 1, NUM_FRAMES).round().astype(int)]


def find_hands(paths):
    """For each file and frame, a list of hands as (21, 3) points."""
    # A low threshold favours the peer: a file with no hand found counts as wrong.
    options = {"static_image_mode": True, "max_num_hands": 2, "min_detection_confidence": 0.1}

    def hands_in(pixels):
        # The palm detector misses hands that fill the frame, so those get a second try.
        for margin in (0, len(pixels) // 4):
            padded = np.pad(pixels, [(margin, margin)] * 2 + [(0, 0)], "edge")
            if found := detector.process(padded).multi_hand_landmarks:
                aspect = padded.shape[0] / padded.shape[1]
                return [np.array([(p.x, p.y * aspect, p.z) for p in h.landmark]) for h in found]
        return []

    with mediapipe.solutions.hands.Hands(**options) as detector:
        return [[hands_in(frame) for frame in frames_of(path)] for path in paths]


def features(frames, num_hands, is_mirrored=False):
    values = []
    for hands in frames:
        hands = [(1, 0, 0) + hand * (-1, 1, 1) if is_mirrored else hand for hand in hands]
        hands = sorted(hands[:num_hands], key=lambda hand: hand[0, 0])
        for hand in hands:
            points = (hand - hand[0]) / pdist(hand).mean()
            values += [points.ravel(), pdist(points), hand[0, :2] * (num_hands > 1)]
        values.append(np.zeros((num_hands - len(hands)) * (FEATURES_OF_A_HAND + 2)))
    return np.concatenate(values)


def train(model_path, paths, labels, seed):
    found = [pair for pair in zip(find_hands(paths), labels, strict=True) if any(pair[0])]
    has_two = np.mean([any(len(hands) > 1 for hands in frames) for frames, _ in found])
    num_hands = 2 if has_two > SHARE_TWO_HANDED else 1
    rows = [
        (features(frames, num_hands, is_mirrored), label)
        for frames, label in found
        for is_mirrored in (False, True)
    ]
    model = make_pipeline(StandardScaler(), MLPClassifier(128, max_iter=300, random_state=seed))
    Path(model_path).write_bytes(pickle.dumps((model.fit(*zip(*rows, strict=True)), num_hands)))


def predict(model_path, paths):
    model, num_hands = pickle.loads(Path(model_path).read_bytes())
    return [
        model.predict([features(frames, num_hands)])[0] if any(frames) else None
        for frames in find_hands(paths)
    ]


if __name__ == "__main__":
    run(train, predict)
