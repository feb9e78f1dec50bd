"""Runs an exported .onnx file with only ONNX Runtime and NumPy: run_onnx.py MODEL BATCH.npy"""

import json
import sys

import numpy as np
import onnxruntime

session, batch = onnxruntime.InferenceSession(sys.argv[1]), np.load(sys.argv[2])
description = json.loads(session.get_modelmeta().custom_metadata_map["signclf.json"])
print("The model takes:", description["input"])
threshold = description.get("unknown_threshold") or 0.999  # "No hand" gives 1.

for probabilities in session.run(None, {"input": batch.astype(np.float32)})[0]:
    if len(probabilities) * probabilities.min() > threshold:
        print("unknown")
    else:
        print(description["class_names"][probabilities.argmax()], f"{probabilities.max():.1%}")
