"""Event F1, speed and memory of `scan` on recordings made from clips that the model never saw."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from measuring import SIGNCLF, measure, print_table
from splits import by_first_character, by_folder, divide, gunshot_split, last_number

import keras_signclf as ksc
from keras_signclf.kinds.sound.files import read_sound


def compose(rows, rate, background, random):
    """Places the clips 0.6 to 1.5 s apart, at one level, over `background(length)`."""
    parts, truth, position = [], [], 0
    for index in random.permutation(len(rows)):
        path, label = rows[index]
        gap, clip = np.zeros(int(rate * random.uniform(0.6, 1.5))), read_sound(path, rate)
        parts += [gap, 0.05 * (clip - clip.mean()) / clip.std()]
        position += len(gap) + len(clip)
        truth.append(((position - len(clip)) / rate, position / rate, label))
    samples = np.concatenate([*parts, np.zeros(rate)])
    return (samples + background(len(samples))).astype(np.float32), truth


def f1(events, truth):
    """An event is right if it is the first to overlap a true one that has its label."""
    hits = sum(
        any(e.label == label and e.start < end and e.end > start for e in events)
        for start, end, label in truth
    )
    return 2 * hits / (len(events) + len(truth))


def words(data, folder, takes):
    spoken, scores = by_first_character(data / "fsdd/recordings"), []
    for speaker in sorted({path.name.split("_")[1] for path, _ in spoken}):
        known, new = divide(spoken, lambda path, speaker=speaker: speaker in path.name)
        model = ksc.train(known, validation=0, output=folder / "words.keras", verbose=False)
        random, new = np.random.default_rng(0), [r for r in new if last_number(r[0]) in takes]
        # White noise 20 dB under the words.
        samples, truth = compose(new, 8000, lambda n, r=random: r.normal(0, 0.005, n), random)
        scores.append(f1(ksc.scan(model, samples), truth))
    yield (
        "A new speaker's words in noise",
        f"{np.mean(scores):.2f} ({min(scores):.2f}-{max(scores):.2f})",
    )
    soundfile.write(folder / "words.wav", samples, 8000)
    ksc.train(known, model="audio_resnet", epochs=3, output=folder / "small.keras", verbose=False)


def gunshots(data):
    training, test = gunshot_split(data)
    heard, unheard = divide(by_folder(data / "esc10", "*/*.ogg"), lambda path: path.name[0] == "5")
    random = np.random.default_rng(0)
    scenes = [read_sound(unheard[i][0], 16000) for i in random.permutation(len(unheard))]
    scenery = np.concatenate([0.009 * scene / scene.std() for scene in scenes])  # 15 dB under.
    samples, truth = compose(test, 16000, lambda n: np.resize(scenery, n), random)
    for title, extra in (("", []), (", with a background class", heard)):
        rows = training + [(path, "background") for path, _ in extra]
        model = ksc.train(rows, validation=0, duration=2, verbose=False)
        yield f"Gunshots over ESC-10{title}", f"{f1(ksc.scan(model, samples), truth):.2f}"


def speeds(folder, hours):
    samples = soundfile.read(folder / "words.wav")[0]
    for name, seconds in (("words", 600), ("small", 600), ("small", round(3600 * hours))):
        model, path = folder / f"{name}.tflite", folder / "long.wav"
        if not model.exists():
            ksc.export(folder / f"{name}.keras", model, verbose=False)
        with soundfile.SoundFile(path, "w", 8000, 1) as file:
            while file.frames < 8000 * seconds:
                file.write(samples[: 8000 * seconds - file.frames])
        process = measure(*SIGNCLF, "scan", model, path, "--json")
        count = len(list(map(json.loads, process.output.splitlines())))
        yield (
            ksc.load(folder / f"{name}.keras").name,
            seconds // 60,
            count,
            f"{seconds / process.seconds:.0f}",
            f"{process.megabytes:.0f}",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--hours", type=float, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [*words(options.data, Path(scratch), range(10)), *gunshots(options.data)]
        print_table(("Recording", "Event F1"), rows)
        header = ("LiteRT model", "Minutes", "Events", "Times real time", "Peak MB")
        print_table(header, list(speeds(Path(scratch), options.hours)))
