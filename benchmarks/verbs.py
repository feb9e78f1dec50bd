"""Time and memory of every verb, from Python and from the command, on synthetic data."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from measuring import SIGNCLF, measure, milliseconds, print_table
from PIL import Image

import keras_signclf as ksc
from keras_signclf.sources import synthetic


def make_data(folder, kind, count):
    """Quicker than the library's own writers, which draw every hand and sync every file."""
    random = np.random.default_rng(0)
    names = synthetic.SOUND_CLASSES if kind == "sounds" else synthetic.HAND_CLASSES
    drawn = [
        synthetic.synthetic_hand(names[n % 3], random, 96) for n in range(30 * (kind != "sounds"))
    ]
    for number in range(count):
        (place := folder / names[number % 3]).mkdir(parents=True, exist_ok=True)
        if drawn:
            turn, shift = random.uniform(-20, 20), random.uniform(-9, 9, 2).tolist()
            image = Image.fromarray(drawn[number % 30])
            image.rotate(turn, translate=shift, fillcolor="silver").save(place / f"{number}.jpg")
        else:
            clip = synthetic.synthetic_sound(place.name, random)
            soundfile.write(place / f"{number}.wav", clip, 16000)
    return folder


def cost(*arguments):
    process = measure(*SIGNCLF, *arguments)
    return f"{process.seconds:.1f} s, {process.megabytes:.0f} MB"


def seconds(verb, *arguments, **options):
    start = time.perf_counter()
    verb(*arguments, **options)
    return f"{time.perf_counter() - start:.1f} s"


def width(folder, kind, count):
    data, model = make_data(folder / f"{kind}{count}", kind, count), folder / "m.keras"
    calls = {"inspect": [data], "train": [data, "-o", model], "evaluate": [model, data]}
    calls["predict"] = [model, data]
    for verb, arguments in calls.items():
        command = cost(verb, *arguments)
        python = seconds(getattr(ksc, verb), *arguments[: 1 if verb == "train" else 2])
        yield verb, f"{count} {kind}", command, python


def searching(folder):
    data, model = folder / "sounds3000", folder / "m.keras"
    for trials in (20, 60):
        yield (
            f"tune, {trials} trials",
            "3000 sounds",
            cost("tune", data, "-o", model, "--max-trials", trials),
            "",
        )
    yield "cross-validate", "3000 sounds", cost("cross-validate", data), ""


def deploying(folder):
    """Uses the sound model that `searching` left."""
    model, clip = folder / "m.keras", next(folder.glob("sounds3000/*/*"))
    paths = [model, folder / "m.tflite", folder / "m.onnx"]
    for path in paths[1:]:
        yield "export", path.suffix, cost("export", model, path), ""
    for path in paths:
        loaded = ksc.load(path)
        cold = min(measure(*SIGNCLF, "predict", path, clip).seconds for _ in range(2))
        (warm,) = milliseconds(lambda loaded=loaded: ksc.predict(loaded, clip))
        yield "predict", f"1 sound, {path.suffix}", f"{cold:.2f} s", f"{warm:.1f} ms"


def one_input():
    for model in (ksc.models.sign_cnn(), ksc.models.image_resnet(), ksc.models.audio_resnet()):
        x = np.random.default_rng(0).uniform(0, 255, (1, *model.input_shape[1:])).astype("f")
        ours, theirs = milliseconds(
            lambda m=model, x=x: ksc.predict(m, x), lambda m=model, x=x: m.predict(x, verbose=0)
        )
        yield model.name, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.0f}x"


def scale(folder):
    for kind, count in (("sounds", 30_000), ("photos", 20_000)):
        data = make_data(folder / f"{kind}{count}", kind, count)
        yield "inspect", f"{count} {kind}", cost("inspect", data), ""
        yield "train", f"{count} {kind}", cost("train", data, "-o", folder / "m.keras"), ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", action="store_true", help="only the largest inputs")
    header = ("Verb", "Input", "Command", "Python, once imported")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if parser.parse_args().scale:
            print_table(header, scale(scratch))
        else:
            print_table(("Model", "ksc.predict, ms", "Model.predict, ms", "Speed-up"), one_input())
            jobs = [("photos", 30), ("photos", 600), ("sounds", 30), ("sounds", 3000)]
            print_table(header, (row for job in jobs for row in width(scratch, *job)))
            print_table(header, (row for part in (searching, deploying) for row in part(scratch)))
