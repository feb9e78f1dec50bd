"""Timing functions and whole processes, and printing the results."""

import random
import resource
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass

SIGNCLF = (sys.executable, "-m", "keras_signclf")


@dataclass(frozen=True)
class Process:
    seconds: float
    megabytes: float
    output: str


def measure(*command):
    """Runs a command to its end. The memory is its peak resident size on Linux."""
    # A small go-between starts it: a child's peak begins at the size of its parent.
    done = subprocess.run(
        [sys.executable, __file__, *map(str, command)], capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    output, _, cost = done.stdout.rstrip().rpartition("\n")
    return Process(*map(float, cost.split()), output)


def trained(path, data, family="auto"):
    """Trains a model on a folder or on rows, unless it is there already."""
    from splits import write_csv  # The go-between must stay small.

    if not path.exists():
        data = write_csv(path.with_suffix(".csv"), data) if isinstance(data, list) else data
        measure(*SIGNCLF, "train", data, "-o", path, "--validation", 0, "--model", family)
    return path


def milliseconds(*functions, repeats=30):
    """The median time of each function. They take turns, so that all meet the same load.

    The order is shuffled, since each call leaves caches and threads warm or cold for the next.
    """
    times, shuffler = [[] for _ in functions], random.Random(0)
    turns = list(zip(functions, times, strict=True))
    for _ in range(repeats + 2):
        for function, own in shuffler.sample(turns, len(turns)):
            start = time.perf_counter()
            function()
            own.append(1e3 * (time.perf_counter() - start))
    return [statistics.median(own[2:]) for own in times]


def print_table(header, rows):
    print()
    for row in [header, ["---"] * len(header)]:
        print("|", " | ".join(row), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    start = time.perf_counter()
    status = subprocess.call(sys.argv[1:])
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(time.perf_counter() - start, peak / 1024)
    sys.exit(status)
