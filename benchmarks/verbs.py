"""Time and memory of every verb, from the command and from Python, on synthetic data."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from measuring import SIGNCLF, measure, milliseconds, print_table
from PIL import Image

import keras_signclf as ksc
from keras_signclf.kinds.picture.synthetic import HAND_CLASSES, synthetic_hand
from keras_signclf.kinds.sound.synthetic import SOUND_CLASSES, synthetic_sound

JOBS = (("sounds", 30), ("sounds", 3000), ("photos", 30), ("photos", 600))
LARGE_JOBS = (("sounds", 3000), ("sounds", 30_000), ("photos", 2000), ("photos", 20_000))


def make_data(folder, kind, count):
    """Quicker than the library's own writers, which draw every hand and sync every file."""
    random, folder = np.random.default_rng(0), folder / f"{kind}{count}"
    names = SOUND_CLASSES if kind == "sounds" else HAND_CLASSES
    drawn = [synthetic_hand(names[n % 3], random, 96) for n in range(30 * (kind != "sounds"))]
    for number in range(count):
        (place := folder / names[number % 3]).mkdir(parents=True, exist_ok=True)
        if drawn:
            turn, shift = random.uniform(-20, 20), random.uniform(-9, 9, 2).tolist()
            image = Image.fromarray(drawn[number % 30])
            image.rotate(turn, translate=shift, fillcolor="silver").save(place / f"{number}.jpg")
        else:
            clip = synthetic_sound(place.name, random)
            soundfile.write(place / f"{number}.wav", clip, 16000)
    return folder


def make_recording(folder, minutes):
    """A sound every five seconds in faint noise."""
    random, path = np.random.default_rng(0), folder / "recording.wav"
    with soundfile.SoundFile(path, "w", 16000, 1) as file:
        for name in np.resize(SOUND_CLASSES, 12 * minutes):
            file.write(random.normal(0, 0.005, 72_000))
            file.write(synthetic_sound(name, random))
    return path


def command(verb, *arguments):
    process = measure(*SIGNCLF, verb, *arguments)
    return f"{process.seconds:.1f} s, {process.megabytes / 1000:.1f} GB"


def both(verb, *arguments, output=None):
    """The command's cost, then the function's time in a process that has imported TensorFlow."""
    cost = command(verb, *arguments, *(["-o", output] if output else []))
    function, start = getattr(ksc, verb.replace("-", "_")), time.perf_counter()
    function(*arguments, **({"output": output} if output else {}))
    return f"{cost}; {time.perf_counter() - start:.1f} s"


def costs(folder, kind, count):
    data, model = make_data(folder, kind, count), folder / f"{kind}.keras"
    return {
        "inspect": both("inspect", data),
        "tune": both("tune", data, output=model),
        "cross-validate": both("cross-validate", data),
        "train": both("train", data, output=model),
        "evaluate": both("evaluate", model, data),
        "predict": both("predict", model, data),
    }


def deploying(folder):
    """Uses the models that `costs` left."""
    for kind in ("sounds", "photos"):
        model, file = folder / f"{kind}.keras", next(folder.glob(f"{kind}30/*/*"))
        for path in (model, model.with_suffix(".tflite"), model.with_suffix(".onnx")):
            export = "" if path == model else both("export", model, path)
            loaded = ksc.load(path)
            cold = min(measure(*SIGNCLF, "predict", path, file).seconds for _ in range(2))
            (warm,) = milliseconds(lambda loaded=loaded, file=file: ksc.predict(loaded, file))
            scans = [
                both("scan", path, make_recording(folder, minutes)) if kind == "sounds" else ""
                for minutes in (1, 60)
            ]
            yield path.name, export, f"{cold:.2f} s; {warm:.0f} ms", *scans


def one_input():
    for model in (ksc.models.sign_cnn(), ksc.models.image_resnet(), ksc.models.audio_resnet()):
        x = np.random.default_rng(0).uniform(0, 255, (1, *model.input_shape[1:])).astype("f")
        ours, theirs = milliseconds(
            lambda m=model, x=x: ksc.predict(m, x), lambda m=model, x=x: m.predict(x, verbose=0)
        )
        yield model.name, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.0f}x"


def scale(folder):
    for kind, count in LARGE_JOBS:
        data = make_data(folder, kind, count)
        training = command("train", data, "-o", folder / "m.keras")
        yield f"{count} {kind}", command("inspect", data), training


def width(folder):
    print_table(("Model", "ksc.predict, ms", "Model.predict, ms", "Speed-up"), one_input())
    columns = {f"{count} {kind}": costs(folder, kind, count) for kind, count in JOBS}
    verbs = next(iter(columns.values()))
    print_table(("Verb", *columns), [(v, *(c[v] for c in columns.values())) for v in verbs])
    header = ("Model", "export", "predict, one file", "scan, a minute", "scan, an hour")
    print_table(header, deploying(folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", action="store_true", help="train on the largest inputs")
    with tempfile.TemporaryDirectory() as scratch:
        if parser.parse_args().scale:
            print_table(("Input", "inspect", "train"), scale(Path(scratch)))
        else:
            width(Path(scratch))
