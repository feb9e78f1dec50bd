"""Runs an exported .tflite file with only LiteRT and NumPy: run_litert.py MODEL BATCH.npy"""

import json
import sys
import zipfile

import numpy as np
from ai_edge_litert.interpreter import Interpreter

path, batch = sys.argv[1], np.load(sys.argv[2]).astype(np.float32)
with zipfile.ZipFile(path) as attachments:
    description = json.loads(attachments.read("signclf.json"))
print("The model takes:", description["input"])
threshold = description.get("unknown_threshold") or 0.999  # "No hand" gives 1.

interpreter = Interpreter(path)
source, result = interpreter.get_input_details()[0], interpreter.get_output_details()[0]
interpreter.resize_tensor_input(source["index"], batch.shape)
interpreter.allocate_tensors()
interpreter.set_tensor(source["index"], batch)
interpreter.invoke()
for probabilities in interpreter.get_tensor(result["index"]):
    if len(probabilities) * probabilities.min() > threshold:
        print("unknown")
    else:
        print(description["class_names"][probabilities.argmax()], f"{probabilities.max():.1%}")
