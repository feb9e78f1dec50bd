"""What hand-sign projects use: MediaPipe Hands' 21 points and a small MLP."""

import pickle
from pathlib import Path

import mediapipe
import numpy as np
from command import run
from PIL import Image
from scipy.spatial.distance import pdist
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def find_points(paths):
    """Each photo's landmarks relative to the wrist, or None."""
    # A low threshold favours the peer: a photo with no hand found counts as wrong.
    options = {"static_image_mode": True, "max_num_hands": 1, "min_detection_confidence": 0.1}
    with mediapipe.solutions.hands.Hands(**options) as hands:
        for path in paths:
            pixels = np.asarray(Image.open(path).convert("RGB"))
            # The palm detector misses hands that fill the frame, so those get a second try.
            for margin in (0, len(pixels) // 4):
                padded = np.pad(pixels, [(margin, margin)] * 2 + [(0, 0)], "edge")
                if found := hands.process(padded).multi_hand_landmarks:
                    break
            else:
                yield None
                continue
            aspect = padded.shape[0] / padded.shape[1]
            points = np.array([(p.x, p.y * aspect, p.z) for p in found[0].landmark])
            yield (points - points[0]) / pdist(points).mean()


def features(points):
    return np.concatenate([points.ravel(), pdist(points)])


def train(model_path, paths, labels, seed):
    found = [pair for pair in zip(find_points(paths), labels, strict=True) if pair[0] is not None]
    rows = [(features(points * (side, 1, 1)), label) for points, label in found for side in (1, -1)]
    model = make_pipeline(StandardScaler(), MLPClassifier(128, max_iter=300, random_state=seed))
    Path(model_path).write_bytes(pickle.dumps(model.fit(*zip(*rows, strict=True))))


def predict(model_path, paths):
    model = pickle.loads(Path(model_path).read_bytes())
    return [None if p is None else model.predict([features(p)])[0] for p in find_points(paths)]


if __name__ == "__main__":
    run(train, predict)
