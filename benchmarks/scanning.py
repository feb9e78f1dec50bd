"""What `signclf scan` finds and raises in long recordings, and how fast. Rerun it to resume."""

import argparse
import functools
import json
import sys
from pathlib import Path

import av
import numpy as np
from filming import IDLE_TIMES, save_held_photos, save_joined_above_idle_hand, save_joined_videos
from measuring import SIGNCLF, measure, print_table, trained
from mixing import RATE, joined, save, save_recording
from splits import TWO_HANDED_SIGNS, by_folder, digit_split, divide, gunshot_split, video_split

import keras_signclf as ksc
from keras_signclf.kinds.sound.files import read_sound

INDOORS = ("vacuum_cleaner", "washing_machine", "engine", "rain", "keyboard_typing", "train")
OUTDOORS = (
    "rain", "wind", "crickets", "chirping_birds", "chainsaw", "engine", "insects", "sea_waves",
)  # fmt: skip
LOOP_SECONDS = 40
HEADER = ("Model", "Recording", "Minutes", "Found", "With the right class", "False")


def seconds_in(recording):
    with av.open(recording) as file:
        return file.duration / av.time_base


def scanned(model, recording):
    """A row of the table. One event finds at most one true one, whatever its label."""
    path = recording.with_name(f"{recording.stem}.{model.stem}.jsonl")
    if not path.exists():
        path.write_text(measure(*SIGNCLF, "scan", model, recording, "--json").output)
    events = list(map(json.loads, path.read_text().splitlines()))
    truth = [line.split("\t") for line in recording.with_suffix(".txt").read_text().splitlines()]
    left, are_named = list(truth), []
    for event in events:
        for true in left:
            if event["start"] < float(true[1]) and event["end"] > float(true[0]):
                are_named.append(event["label"] == true[2])
                left.remove(true)
                break
    found = f"{len(are_named)} of {len(truth)}" if truth else ""
    minutes = f"{seconds_in(recording) / 60:.0f}"
    return model.stem, recording.stem, minutes, found, sum(are_named), len(events) - len(are_named)


def bed(data, names):
    """ESC-50's fifth fold of these classes, end to end."""
    return joined(path for path in sorted(data.glob("esc50/*/5-*")) if path.parent.name in names)


@functools.cache
def other_sounds(data, folder):
    names = {path.name for path in data.glob("esc50/*")} - {"fireworks"}
    return save_recording(folder / "only-sounds.flac", bed(data, names))


def with_and_without_background(path, training, background, recordings):
    """The rows of a model as it is, and then with a class of other people or recordings."""
    more = [(file, "background") for file in background]
    for name, rows in ((path.stem, training), (f"{path.stem}-background", training + more)):
        model = trained(path.with_stem(name), rows)
        yield from (scanned(model, recording) for recording in recordings)


def wake_words(data, folder):
    speech = sorted(data.glob("speech/*"))
    talk, hiss = joined(speech[1::2]), np.random.default_rng(0).normal(0, 0.02, 60 * RATE)
    training, test = (by_folder(data / "wake-words" / part, "*/*") for part in ("train", "test"))
    recordings = [
        save_recording(folder / "words-quiet.flac", hiss, test[::3], 30),
        save_recording(folder / "words-noise.flac", bed(data, INDOORS), test[::3]),
        save_recording(folder / "words-talk.flac", talk, test[::3]),
        save_recording(folder / "only-talk.flac", talk),
        other_sounds(data, folder),
    ]
    return with_and_without_background(folder / "words.keras", training, speech[:100:2], recordings)


def gunshots(data, folder):
    training, test = gunshot_split(data)
    recordings = [
        save_recording(folder / "shots-outdoors.flac", bed(data, OUTDOORS), test),
        other_sounds(data, folder),
    ]
    sounds = [p for p in sorted(data.glob("esc50/*/[1-4]-*")) if p.parent.name != "fireworks"]
    return with_and_without_background(
        folder / "gunshots.keras", training, sounds[::13], recordings
    )


def birdsong(data, folder):
    total = ksc.evaluate(trained(folder / "finch.keras", data / "finch"), data / "finch").total
    print(f"\nFinch syllables: {total}, F1 {total.f1:.3f}.")


def steady_sounds(data, folder):
    training, test = divide(by_folder(data / "esc10", "*/*.ogg"), lambda path: path.name[0] == "5")
    model = ksc.load(trained(folder / "esc10.keras", training))
    for name in ("Helicopter", "Rain"):
        results = []
        for path, label in [row for row in test if name in row[1]]:
            events = ksc.scan(model, np.resize(read_sound(path, RATE), LOOP_SECONDS * RATE))
            covered = sum(e.end - e.start for e in events if e.label == label) / LOOP_SECONDS
            results.append(len(events) == 1 and covered >= 0.9)
        print(f"{name}, looped: {sum(results)} of {len(results)} are one event that covers 90%.")


def made_signs(data, folder):
    """The test videos in a random order, with each kind of idle time between them."""
    training, test = video_split(data)
    model = trained(folder / "signs.keras", training)
    for idle in IDLE_TIMES:
        yield scanned(model, save_joined_videos(folder / f"signs-{idle}.mp4", test, idle))
    one_handed = [row for row in test if row[1] not in TWO_HANDED_SIGNS]
    some = [row for row in one_handed if row[0].stem.endswith("01")][::2]
    film = save_joined_above_idle_hand(folder / "signs-swaying.mp4", some, one_handed[::-1])
    yield scanned(model, film)


def unknown_signs(data, folder):
    """The first four signs by name are known, and the last two are not. Backgrounds differ."""
    training, test = video_split(data)
    names = sorted({label for _, label in test})

    def of(rows, labels):
        return [row for row in rows if row[1] in labels]

    known = save_joined_videos(folder / "signs-known.mp4", of(test, names[:4]), "empty")
    others = save_joined_videos(folder / "only-other-signs.mp4", of(test, names[6:]), "empty")
    others.with_suffix(".txt").write_text("")
    for name, labels in (("none", []), ("different", names[4:6]), ("same", names[6:])):
        rows = of(training, names[:4]) + [(path, "background") for path, _ in of(training, labels)]
        model = trained(folder / f"four-signs-background-{name}.keras", rows)
        yield from (scanned(model, film) for film in (known, others))


def held_signs(data, folder, peer_python):
    training, test = digit_split(data)
    model = trained(folder / "digits.keras", training)
    background = data / "formats/exif/Landscape_1.jpg"
    video = save_held_photos(folder / "digits-held.mp4", test[::14], background)
    print_table(HEADER, [scanned(model, video)])
    ours = measure(*SIGNCLF, "scan", model, video).seconds
    theirs = measure(peer_python, Path(__file__).parent / "peers/tracking.py", video).seconds
    print(f"\n{seconds_in(video):.0f} s of 720p take {ours:.0f} s, and MediaPipe {theirs:.0f} s.")


def speeds(folder):
    ksc.export(folder / "words.keras", folder / "words.tflite", quantize="int8", verbose=False)
    minute = read_sound(folder / "words-noise.flac", RATE)[: 60 * RATE]
    for suffix, minutes in ((".keras", 10), (".tflite", 1), (".tflite", 10)):
        save(folder / "long.wav", np.tile(minute, minutes))
        process = measure(*SIGNCLF, "scan", folder / f"words{suffix}", folder / "long.wav")
        yield suffix, minutes, f"{60 * minutes / process.seconds:.0f}", f"{process.megabytes:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public sets; see docs/benchmarks.md")
    parser.add_argument("--results", type=Path, default=Path(__file__).parent / "results/models")
    parser.add_argument("--landmarks-python", default=sys.executable)
    options = parser.parse_args()
    data, folder = options.data.resolve(), options.results
    folder.mkdir(parents=True, exist_ok=True)
    for rows in (wake_words, gunshots, made_signs, unknown_signs):
        print_table(HEADER, rows(data, folder))
    held_signs(data, folder, options.landmarks_python)
    birdsong(data, folder)
    steady_sounds(data, folder)
    print_table(("Model", "Minutes", "Times real time", "Peak MB"), speeds(folder))


if __name__ == "__main__":
    main()
