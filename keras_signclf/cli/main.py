"""The `signclf` command: it calls a verb and prints the result."""

import gc
import json
import logging
import os
import platform
import signal
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import keras_signclf as ksc

from .arguments import parser


def run() -> None:
    """The entry point. Unlike `main`, it owns the process and so may quieten it."""
    if not os.environ.get("SIGNCLF_DEBUG"):
        _hide_library_noise()
    os.environ["KERAS_BACKEND"] = "tensorflow"
    if platform.machine() == "x86_64":  # TensorFlow leaves it off on older ones, which gain too.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that drafts are removed.
    for stream in (sys.stdout, sys.stderr):
        _make_safe_for_any_text(stream)
    # TensorFlow makes millions of lasting objects. Sweeping them less often saves a second.
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(parser().parse_args(arguments))
    command, style = options.pop("command"), options.pop("style", "table")
    try:
        for line in _lines(command, style, options):
            print(line, flush=True)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ksc.InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    return 0


def _lines(command: str, style: str, options: dict[str, Any]) -> Iterator[str]:
    from .lines import prediction_lines

    if command == "demo":
        from .demo import demo

        yield from demo()
    elif command == "predict":
        answers = ksc.iter_predict(inputs=options.pop("files"), **options)
        yield from prediction_lines(_reporting_errors(answers), style)
    elif command == "scan":
        yield from _scan_lines(style, options)
    elif (result := getattr(ksc, command.replace("-", "_"))(**options)) is not None:
        result = getattr(result, "results", result)
        yield json.dumps(result.to_dict()) if style == "json" else str(result)
        if "output" in options:
            print(f"Saved {options['output']}", file=sys.stderr)


def _scan_lines(style: str, options: dict[str, Any]) -> Iterable[str]:
    from .lines import event_lines, raven_lines, window_lines

    recordings = options.pop("recordings")
    has_many = len(recordings) > 1 or os.path.isdir(recordings[0]) or recordings[0].endswith(".zip")
    if style == "audacity" and has_many:
        raise ksc.InputError("Audacity's labels are for one recording. For many, use --raven.")
    options |= {"model": ksc.load(options["model"]), "recording": recordings, "skip_bad": False}
    if style == "scores":
        if unused := options.keys() & {"threshold", "clips"}:
            raise ksc.InputError(f"--scores finds no events. Leave out --{min(unused)}.")
        return window_lines(ksc.window_scores(**options), ksc.class_names(options["model"]))
    events = ksc.iter_scan(**options)
    if style == "raven":
        return raven_lines(events, options["model"])
    return event_lines(events, style, has_many)


def _reporting_errors(answers: Iterable[Any]) -> Iterator[Any]:
    """Passes on the answers. It reports each bad file at once, and fails at the end."""
    num_failed = 0
    for answer in answers:
        if answer.error:
            num_failed += 1
            print(f"{answer.path}: {answer.error}", file=sys.stderr)
        else:
            yield answer
    if num_failed:
        raise ksc.InputError(f"Could not read {num_failed} of the files.")


def _make_safe_for_any_text(stream: Any) -> None:
    """On Windows, a file or a pipe would get the local code page, which lacks most letters."""
    encoding = stream.encoding if stream.isatty() else "utf-8"
    stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _hide_library_noise() -> None:
    """TensorFlow, LiteRT and FFmpeg write straight to descriptor 2, whatever they are told."""
    sys.stderr = open(os.dup(2), "w", buffering=1, encoding=sys.stderr.encoding)  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    logging.disable(logging.ERROR)
    warnings.simplefilter("ignore")
