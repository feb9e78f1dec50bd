"""Size, speed and accuracy of each kind of exported file, on real data. Rerun it to resume."""

import argparse
import json
from pathlib import Path

from measuring import SIGNCLF, measure, milliseconds, print_table, trained
from splits import by_folder, digit_split, divide

import keras_signclf as ksc
from keras_signclf.runtimes.loading import resolve

FILES = {"float.tflite": (), "int8.tflite": ("--quantize", "int8"), "float.onnx": ()}


def jobs(data):
    yield "commands", *(by_folder(data / "commands" / part, "*/*") for part in ("train", "test"))
    yield "esc10", *divide(by_folder(data / "esc10", "*/*.ogg"), lambda path: path.name[0] == "5")
    yield "digits", *digit_split(data)


def exported(model, name):
    """The file, and what it cost to make."""
    path = model.with_name(f"{model.stem}-{name}")
    record = path.with_name(f"{path.name}.json")
    if not record.exists():
        process = measure(*SIGNCLF, "export", model, path, *FILES[name])
        record.write_text(json.dumps(f"{process.seconds:.0f} s, {process.megabytes / 1e3:.1f} GB"))
    return path, json.loads(record.read_text())


def rows(data, folder):
    for job, training, test in jobs(data):
        model = trained(folder / f"{job}.keras", training)
        paths, costs = zip(*(exported(model, name) for name in FILES), strict=True)
        files = [ksc.load(path) for path in paths]
        description = resolve(files[0])[1]
        batch = description.input.stack([description.input.decode(test[0][0])])
        # One at a time: ONNX Runtime's threads go on spinning after a call.
        times = [milliseconds(lambda file=file, batch=batch: file(batch))[0] for file in files]
        for name, path, cost, file, time in zip(FILES, paths, costs, files, times, strict=True):
            result = ksc.evaluate(file, test, verbose=False)
            shares = f"{result.accuracy:.1%}", f"{result.accepted_accuracy:.1%}"
            size, speed = f"{path.stat().st_size / 1e6:.1f}", f"{times[0] / time:.1f}x"
            yield job, description.family, name, cost, size, f"{time:.1f}", speed, *shares


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public sets; see docs/benchmarks.md")
    parser.add_argument("--results", type=Path, default=Path(__file__).parent / "results/models")
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    header = ("Data", "Model", "File", "Export", "MB", "ms", "Speed-up", "Accuracy", "Kept")
    print_table(header, rows(options.data.resolve(), options.results))
