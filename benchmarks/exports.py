"""Size, speed and accuracy of each kind of exported file, on real data. Rerun it to resume."""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from measuring import SIGNCLF, measure, milliseconds, print_table, trained
from splits import by_folder, digit_split, divide, gunshot_split

import keras_signclf as ksc

INT8 = ("--quantize", "int8")
FILES = {"float.tflite": (), "int8.tflite": INT8, "float.onnx": (), "int8.onnx": INT8}
NUM_ROUNDS = 9


def jobs(data):
    """A name, a model, and the training and test rows."""
    commands = (by_folder(data / "commands" / part, "*/*") for part in ("train", "test"))
    esc10 = divide(by_folder(data / "esc10", "*/*.ogg"), lambda path: path.name[0] == "5")
    yield "commands", "auto", *commands
    yield "esc10", "auto", *esc10
    yield "digits", "auto", *digit_split(data)
    yield "gunshots-cnn", "audio_cnn", *gunshot_split(data)


def exported(model, name):
    """The file, and what it cost to make."""
    path = model.with_name(f"{model.stem}-{name}")
    record = path.with_name(f"{path.name}.json")
    if not record.exists():
        process = measure(*SIGNCLF, "export", model, path, *FILES[name])
        record.write_text(json.dumps(f"{process.seconds:.0f} s, {process.megabytes / 1e3:.1f} GB"))
    return path, json.loads(record.read_text())


def median_times(files, batch):
    """Milliseconds, by name. The files take turns, so that all meet the same load."""
    times = {name: [] for name in files}
    for _ in range(NUM_ROUNDS):
        for name, file in files.items():
            time.sleep(0.3)  # ONNX Runtime's threads go on spinning after a call.
            times[name] += milliseconds(lambda file=file: file(batch), repeats=10)
    return {name: np.median(own) for name, own in times.items()}


def rows(data, folder):
    for job, family, training, test in jobs(data):
        model = trained(folder / f"{job}.keras", training, family)
        exports = {name: exported(model, name) for name in FILES}
        files = {name: ksc.load(path) for name, (path, _) in exports.items()}
        description = files["float.tflite"].description
        batch = description.input.stack([description.input.decode(test[0][0])])
        times = median_times(files, batch)
        for name, (path, cost) in exports.items():
            result = ksc.evaluate(files[name], test, verbose=False)
            shares = f"{result.accuracy:.1%}", f"{result.accepted_accuracy:.1%}"
            size, speed_up = path.stat().st_size / 1e6, times[f"float{path.suffix}"] / times[name]
            figures = f"{size:.1f}", f"{times[name]:.1f}", f"{speed_up:.2f}"
            yield job, description.family, name, cost, *figures, *shares


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public sets; see docs/benchmarks.md")
    parser.add_argument("--results", type=Path, default=Path(__file__).parent / "results/models")
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    header = ("Data", "Model", "File", "Export", "MB", "ms", "Speed-up", "Accuracy", "Kept")
    print_table(header, rows(options.data.resolve(), options.results))
