"""The benchmarks' splits of the public data sets, written as CSVs that every tool reads."""

import csv
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from filming import with_idle_hand
from mixing import joined, save_as_mp3, save_at_8_khz, saver_over, worse_copies
from PIL import Image, ImageOps

FIRST_NEW_SIGNER, FIRST_NEW_VIDEO_SIGNER = 5582, 17
TWO_HANDED_SIGNS = ("accident", "doctor", "help")


@dataclass(frozen=True)
class Run:
    """One training, and the benchmarks that its model is scored on.

    Some of the `tests` come with `unknowns`: files that are none of the classes.
    """

    name: str
    training: list[tuple[Path, str]]
    tests: dict[str, list[tuple[Path, str]]]
    seed: int = 0
    unknowns: dict[str, list[tuple[Path, str]]] = field(default_factory=dict)


def write_csv(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("path", "label"), *rows])
    return path


def by_folder(folder, pattern):
    return [(path, path.parent.name) for path in sorted(folder.glob(pattern))]


def by_first_character(folder):
    return [(path, path.name[0]) for path in sorted(folder.iterdir())]


def divide(rows, is_test):
    return [row for row in rows if not is_test(row[0])], [row for row in rows if is_test(row[0])]


def last_number(path):
    return int(re.findall(r"\d+", path.stem)[-1])


def classes(rows):
    return [[row for row in rows if row[1] == label] for label in sorted({row[1] for row in rows})]


def few_a_class(rows, count=10):
    spaced = (np.linspace(0, len(members) - 1, count).astype(int) for members in classes(rows))
    return [sorted(c)[i] for c, picks in zip(classes(rows), spaced, strict=True) for i in picks]


def gunshot_split(data):
    training, test = [], []
    for members in classes(by_folder(data / "gunshots", "*/*.ogg")):
        members.sort(key=lambda row: last_number(row[0]))
        cut = len(members) - len(members) // 5
        training += members[:cut]
        test += members[cut:]
    return training, test


def in_wide_frames(rows, scene_path, folder):
    """Each photo at 200 pixels, at a random place in a 640x480 scene."""
    folder.mkdir(parents=True, exist_ok=True)
    scene, random = (
        Image.open(scene_path).convert("RGB").resize((640, 480)),
        np.random.default_rng(0),
    )
    for path, label in rows:
        corner, target = random.integers((441, 281)).tolist(), folder / f"{label}_{path.stem}.jpg"
        if not target.exists():
            frame = scene.copy()
            frame.paste(Image.open(path).resize((200, 200)), corner)
            frame.save(target, quality=92)
        yield target, label


def command_runs(data, scratch):
    training, test = (by_folder(data / "commands" / part, "*/*") for part in ("train", "test"))
    other_words, sounds = (
        by_folder(data / "commands-other", "*"),
        by_folder(data / "esc50", "*/5-*"),
    )
    over_sounds = saver_over(joined(path for path, _ in sounds))
    tests = {
        "Commands": test,
        "Commands, at 8 kHz": worse_copies(test, scratch / "narrow", ".wav", save_at_8_khz),
        "Commands, as 24 kbit/s MP3": worse_copies(test, scratch / "mp3", ".mp3", save_as_mp3),
        "Commands, 10 dB over ESC-50": worse_copies(test, scratch / "noisy", ".wav", over_sounds),
        "Commands, among sounds": test,
    }
    unknowns = {"Commands": other_words, "Commands, among sounds": sounds}
    yield Run("commands-0", training, tests, unknowns=unknowns)
    name = "Commands, 10 a class"
    yield Run("commands_few-0", few_a_class(training), {name: test}, unknowns={name: other_words})


def with_some_unknown(run_name, name, training, test, known):
    """A run in which only the `known` classes are trained on."""

    def keep(rows, is_known):
        return [row for row in rows if (row[1] in known) == is_known]

    tests, unknowns = {name: keep(test, True)}, {name: keep(test, False)}
    return Run(run_name, keep(training, True), tests, unknowns=unknowns)


def mirrored(rows, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for path, label in rows:
        if not (target := folder / f"{path.stem}.png").exists():
            ImageOps.mirror(Image.open(path)).save(target, compress_level=1)
        yield target, label


def digit_split(data):
    digits = by_folder(data / "sign-digits/Dataset", "*/*.JPG")
    return divide(digits, lambda path: last_number(path) >= FIRST_NEW_SIGNER)


def video_split(data):
    videos = by_folder(data / "emergency-signs", "*/*.mp4")
    return divide(videos, lambda path: int(path.stem.split("_")[1]) >= FIRST_NEW_VIDEO_SIGNER)


def signing_runs(data, scratch):
    training, *others = (
        by_first_character(data / "asl-alphabet" / part / "images")
        for part in ("train", "valid", "test")
    )
    yield Run("alphabet-0", training, {"ASL alphabet": others[0] + others[1]})
    training, test = (
        [row for row in by_first_character(data / "bisindo" / part) if row[0].suffix == ".jpg"]
        for part in ("train", "test")
    )
    tests = {"BISINDO": test, "BISINDO, mirrored": list(mirrored(test, scratch / "mirrored"))}
    yield Run("bisindo-0", training, tests)
    training, test = video_split(data)
    one_handed = [row for row in test if row[1] not in TWO_HANDED_SIGNS]
    tests = {
        "Emergency signs, new signers": test,
        "Emergency signs, with an idle hand": list(with_idle_hand(one_handed, scratch / "idle")),
    }
    yield Run("emergency-0", training, tests)
    first_half = sorted({label for _, label in test})[:4]
    name = "Emergency signs, the first 4"
    yield with_some_unknown("emergency_half-0", name, training, test, first_half)
    yield Run("emergency_few-0", few_a_class(training, 3), {"Emergency signs, 3 a class": test})


def runs(data, scratch, num_seeds):
    signs = [
        row for part in ("train", "val") for row in by_first_character(data / f"signs/{part}_signs")
    ]
    digits = by_folder(data / "sign-digits/Dataset", "*/*.JPG")
    six_digits = [row for row in digits if int(row[1]) < 6]
    known, new = digit_split(data)
    wide = list(in_wide_frames(new, data / "formats/exif/Landscape_1.jpg", scratch / "wide"))
    spoken = by_first_character(data / "fsdd/recordings")
    takes, first_takes = divide(spoken, lambda path: last_number(path) < 5)
    shots, last_shots = gunshot_split(data)
    yield from command_runs(data, scratch)
    yield from signing_runs(data, scratch)
    yield with_some_unknown("digits_half-0", "Digits 0 to 4, new signers", known, new, "01234")
    for seed in range(num_seeds):
        tests = {
            "SIGNS": by_first_character(data / "signs/test_signs"),
            "SIGNS to digits": six_digits,
        }
        unknowns = {"SIGNS to digits": [row for row in digits if int(row[1]) >= 6]}
        yield Run(f"signs-{seed}", signs, tests, seed, unknowns)
        tests = {"SIGNS to digits, 10 a class": six_digits}
        yield Run(f"signs_few-{seed}", few_a_class(signs), tests, seed)
        tests = {"Digits, new signers": new, "Digits, small hands in a wide frame": wide}
        yield Run(f"digits-{seed}", known, tests, seed)
        yield Run(f"fsdd-{seed}", takes, {"FSDD, official": first_takes}, seed)
        yield Run(f"gunshots-{seed}", shots, {"Gunshots": last_shots}, seed)
    for fold in "12345":
        sounds = by_folder(data / "esc10", "*/*.ogg")
        training, test = divide(sounds, lambda path, fold=fold: path.name[0] == fold)
        yield Run(f"esc10-{fold}", training, {"ESC-10": test})
    training, test = divide(by_folder(data / "esc50", "*/*"), lambda path: path.name[0] == "5")
    yield Run("esc50-5", training, {"ESC-50, fold 5": test})
    first_half = sorted({label for _, label in test})[:25]
    yield with_some_unknown("esc50_half-5", "ESC-50's first 25 classes", training, test, first_half)
    for speaker in sorted({path.name.split("_")[1] for path, _ in spoken}):
        training, test = divide(spoken, lambda path, speaker=speaker: speaker in path.name)
        yield Run(f"speaker-{speaker}", training, {"FSDD, new speaker": test})
        tests = {"FSDD, new speaker, 10 a class": test}
        yield Run(f"speaker_few-{speaker}", few_a_class(training), tests)
