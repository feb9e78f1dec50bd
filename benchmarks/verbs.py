"""Time and memory of every verb, from the command and from Python, on synthetic data."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from filming import save_video
from measuring import SIGNCLF, measure, milliseconds, print_table
from PIL import Image

import keras_signclf as ksc
from keras_signclf.kinds.picture.synthetic import HAND_CLASSES, synthetic_hand
from keras_signclf.kinds.sound.synthetic import SOUND_CLASSES, synthetic_sound
from keras_signclf.kinds.video.synthetic import MOTION_CLASSES, synthetic_motion

COUNTS = {"sounds": (30, 3000), "photos": (30, 600), "videos": (15, 150)}
SCAN_SECONDS = {"sounds": (60, 600), "photos": (18, 180), "videos": (18, 180)}
LARGE_COUNTS = {"sounds": (1500, 15_000), "photos": (999, 9990), "videos": (150, 1500)}


def save_sounds(paths, name, random):
    for path in paths:
        soundfile.write(path.with_suffix(".wav"), synthetic_sound(name, random), 16000)


def save_photos(paths, name, random):
    drawn = [Image.fromarray(synthetic_hand(name, random, 96)) for _ in range(10)]
    for number, path in enumerate(paths):
        turn, shift = random.uniform(-20, 20), random.uniform(-9, 9, 2).tolist()
        photo = drawn[number % 10].rotate(turn, translate=shift, fillcolor="silver")
        photo.save(path.with_suffix(".jpg"))


def save_videos(paths, name, random):
    for path in paths:
        save_video(path.with_suffix(".mp4"), synthetic_motion(name, random))


def make_data(folder, kind, count):
    """Quicker than the library's own writers, which draw every hand and sync every file."""
    random, folder = np.random.default_rng(0), folder / f"{kind}{count}"
    names, save = {
        "sounds": (SOUND_CLASSES, save_sounds),
        "photos": (HAND_CLASSES, save_photos),
        "videos": (MOTION_CLASSES, save_videos),
    }[kind]
    for name in names:
        (folder / name).mkdir(parents=True)
        save([folder / name / str(n) for n in range(count // len(names))], name, random)
    return folder


def make_recording(folder, seconds):
    """A sound every five seconds in faint noise."""
    random, path = np.random.default_rng(0), folder / "recording.wav"
    with soundfile.SoundFile(path, "w", 16000, 1) as file:
        for name in np.resize(SOUND_CLASSES, seconds // 5):
            file.write(random.normal(0, 0.005, 72_000))
            file.write(synthetic_sound(name, random))
    return path


def make_film(folder, seconds):
    """A sign every three seconds, and nothing between them."""
    random, frames = np.random.default_rng(0), []
    for name in np.resize(MOTION_CLASSES, seconds // 3):
        sign = synthetic_motion(name, random, num_frames=15)
        frames += [*sign, *np.full_like(sign, 192)]
    return save_video(folder / "film.mp4", frames)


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
    seconds = SCAN_SECONDS[kind][COUNTS[kind].index(count)]
    recording = (make_recording if kind == "sounds" else make_film)(folder, seconds)
    return {
        "inspect": both("inspect", data),
        "tune": both("tune", data, output=model),
        "cross-validate": both("cross-validate", data),
        "train": both("train", data, output=model),
        "evaluate": both("evaluate", model, data),
        "predict": both("predict", model, data),
        "scan": f"{both('scan', model, recording)} for {seconds} s",
    }


def deploying(folder, kind):
    """Uses the model that `costs` left."""
    model, file = folder / f"{kind}.keras", next(folder.glob(f"{kind}{COUNTS[kind][0]}/*/*"))
    for path in (model, model.with_suffix(".tflite"), model.with_suffix(".onnx")):
        export = "" if path == model else both("export", model, path)
        loaded = ksc.load(path)
        cold = measure(*SIGNCLF, "predict", path, file).seconds
        (warm,) = milliseconds(lambda loaded=loaded: ksc.predict(loaded, file), repeats=10)
        yield path.name, export, f"{cold:.1f} s; {warm:.0f} ms"


def one_input():
    for model in (ksc.models.sign_cnn(), ksc.models.image_resnet(), ksc.models.audio_resnet()):
        x = np.random.default_rng(0).uniform(0, 255, (1, *model.input_shape[1:])).astype("f")
        ours, theirs = milliseconds(
            lambda m=model, x=x: ksc.predict(m, x), lambda m=model, x=x: m.predict(x, verbose=0)
        )
        yield model.name, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.0f}x"


def scale(folder, kinds):
    for kind in kinds:
        for count in LARGE_COUNTS[kind]:
            data = make_data(folder, kind, count)
            training = command("train", data, "-o", folder / "m.keras")
            yield f"{count} {kind}", command("inspect", data), training


def width(folder, kinds):
    print_table(("Model", "ksc.predict, ms", "Model.predict, ms", "Speed-up"), one_input())
    for kind in kinds:
        columns = {f"{count} {kind}": costs(folder, kind, count) for count in COUNTS[kind]}
        verbs = next(iter(columns.values()))
        print_table(("Verb", *columns), [(v, *(c[v] for c in columns.values())) for v in verbs])
        print_table(("Model", "export", "predict, one file"), deploying(folder, kind))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", action="store_true", help="train on the largest inputs")
    parser.add_argument("--kinds", nargs="+", choices=COUNTS, default=COUNTS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.scale:
            print_table(("Input", "inspect", "train"), scale(Path(scratch), options.kinds))
        else:
            width(Path(scratch), options.kinds)
