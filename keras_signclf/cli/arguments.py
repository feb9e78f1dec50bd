"""The arguments of `signclf`. Each option has the name of the verb's keyword in Python."""

import argparse
import pkgutil
from pathlib import Path
from typing import Any

from .. import __version__

_DATA = (
    "class folders or a .zip of them, a flat folder with --labels, recordings with Audacity or "
    "Raven labels beside them, YOLO or VOC folders, a CSV, or a SIGNS .h5"
)
# Each family has a file of its name. Importing them would make `--help` wait for TensorFlow.
_FAMILIES = pkgutil.iter_modules([str(Path(__file__).parents[1] / "models" / "families")])
_MODELS = f"auto (the default), or one of: {', '.join(family.name for family in _FAMILIES)}"


def _fraction_or_data(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


# Each option's metavar, type and help. One with no type is a switch.
_OPTIONS: dict[str, tuple[Any, ...]] = {
    "labels": ("REGEX", str, "finds the label in a file's name"),
    "groups": ("REGEX", str, "finds the speaker or recording there, to keep it on one side"),
    "model": ("NAME", str, _MODELS),
    "validation": ("FRACTION|DATA", _fraction_or_data, "what to hold out (0.2); 0 for nothing"),
    "epochs": ("N", int, "by default, chosen from the amount of data"),
    "batch-size": ("N", int, "by default, the model's own"),
    "seed": ("N", int, "the same seed gives the same model (0)"),
    "sampling-rate": ("HZ", int, "by default, from the files; for scan, of raw samples"),
    "duration": ("SECONDS", float, "by default, from the files"),
    "image-size": ("PIXELS", int, "the side of the model's input"),
    "skip-bad": (None, None, "go on without unreadable files"),
    "report": ("FILE.html", str, "write a self-contained page"),
    "guess": (None, None, 'name the likeliest class in place of "unknown"'),
    "unknown": ("DATA", str, "files that are none of the classes, to see how many are turned away"),
    "folds": ("N", int, "the number of folds (5)"),
    "max-trials": ("N", int, "the number of trials (10)"),
    "tuner": ("NAME", str, "bayesian, random or hyperband"),
    "directory": ("DIR", str, "keep the trials here, so that the same command resumes"),
    "threshold": ("P", float, "the least confidence to report; by default the model's own"),
    "background": ("CLASS", str, 'a class never to report, beside any named like "background"'),
    "clips": ("FOLDER", str, "also save each event there, in a folder for its class"),
    "quantize": ("float16|int8", str, "store the weights in fewer bits"),
    "data": ("DATA", str, "labelled files to check the export's accuracy on"),
}
_TRAINING = "model epochs batch-size seed sampling-rate duration image-size labels groups skip-bad"
_STYLES = {
    "json": "print JSON",
    "csv": "print CSV",
    "audacity": "print Audacity labels",
    "raven": "print a Raven selection table",
    "scores": "print each window's scores as CSV, in place of events",
}


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        "signclf", description="Turn sounds, or photos or videos of hand signs, into a Keras model."
    )
    main.add_argument("--version", action="version", version=__version__)
    commands = main.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(verb: str, summary: str, options: str = "", styles: str = "", **places: str) -> Any:
        # An option that is left out keeps the default that it has in Python.
        sub = commands.add_parser(
            verb, help=summary, description=summary, argument_default=argparse.SUPPRESS
        )
        for place, text in places.items():
            many: Any = "+" if place.endswith("s") else None
            sub.add_argument(place, metavar=place.upper().removesuffix("S"), nargs=many, help=text)
        for option in options.split():
            metavar, kind, text = _OPTIONS[option]
            details = {"metavar": metavar, "type": kind} if kind else {"action": "store_true"}
            sub.add_argument(f"--{option}", help=text, **details)
        choices = sub.add_mutually_exclusive_group() if styles else sub
        for style in styles.split():
            choices.add_argument(
                f"--{style}", dest="style", action="store_const", const=style, help=_STYLES[style]
            )
        return sub

    model, training = "a .keras, .tflite or .onnx file", f"validation {_TRAINING} report"
    searching = f"{training} max-trials tuner directory"
    scoring, folding = "unknown labels groups skip-bad report", f"folds {_TRAINING} report"
    command("demo", "Train, score and predict on synthetic data, with no download")
    command("fetch", "Download a public sample set", name="fsdd, esc10 or sign-digits")
    command("inspect", "Find faults in the data", "labels groups report", "json", data=_DATA)
    for sub in (
        command("train", "Train a model", training, "json", data=_DATA),
        command(
            "tune", "Search for settings, and train with the best", searching, "json", data=_DATA
        ),
    ):
        sub.add_argument(
            "-o", "--output", required=True, metavar="MODEL.keras", help="where to save"
        )
    command("cross-validate", "Score every file in turn", folding, "json", data=_DATA)
    command("evaluate", "Score a model", scoring, "json", model=model, data=_DATA)
    command("predict", "Classify files", "guess", "json csv", model=model, files="files or folders")
    command(
        "scan",
        "Find events in long recordings, or live",
        "threshold background clips sampling-rate",
        "json csv audacity raven scores",
        model=model,
        recordings="files or folders, microphone, camera, or - for standard input",
    )
    command(
        "export",
        "Write a LiteRT or ONNX file",
        "quantize data labels",
        "json",
        model="a .keras file",
        path="the .tflite or .onnx file to write",
    )
    return main
