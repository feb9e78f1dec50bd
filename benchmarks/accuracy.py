"""Accuracy, time and memory of `signclf train` beside its peers. Rerun it to resume."""

import argparse
import json
import re
import shutil
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from measuring import SIGNCLF, measure, print_table
from splits import runs, write_csv

PEERS = Path(__file__).parent / "peers"
TOOLS = ("signclf", "finetune", "landmarks", "yamnet")
SOUND_TOOLS = ("signclf", "finetune", "yamnet")
TOOLS_BY_SUFFIX = {".jpg": ("signclf", "finetune", "landmarks"), ".mp4": ("signclf", "landmarks")}


def linked(rows, folder):
    """A folder that holds these files and no others."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for number, (path, _) in enumerate(rows):
        (folder / f"{number}{path.suffix}").symlink_to(path)
    return folder


def run_tool(tool, python, run, folder, family):
    training = write_csv(folder / "training.csv", run.training)
    if tool == "signclf":
        program, model = SIGNCLF, folder / "model.keras"
        train, switches = ("train", training, "-o", model, "--validation", 0), ["--json"]
        train += ("--model", family)
    else:
        program, model = (python, PEERS / f"{tool}.py"), folder / f"{tool}.model"
        train, switches = ("train", model, training), []
    process = measure(*program, *train, "--seed", run.seed)
    scores = {}
    for name, rows in run.tests.items():
        test = write_csv(folder / "test.csv", rows)
        more = []
        if tool == "signclf" and name in run.unknowns:
            more = ["--unknown", linked(run.unknowns[name], folder / "unknown")]
        printed = measure(*program, "evaluate", model, test, *switches, *more).output
        scores[name] = json.loads(printed)
    return {"seconds": process.seconds, "megabytes": process.megabytes, "scores": scores}


def report(folder):
    scores, costs = defaultdict(lambda: defaultdict(list)), defaultdict(lambda: defaultdict(list))
    for path in sorted(folder.glob("*.json")):
        (name, tool), result = path.stem.split("."), json.loads(path.read_text())
        costs[name.split("-")[0]][tool].append((result["seconds"], result["megabytes"]))
        for benchmark, score in result["scores"].items():
            scores[benchmark][tool].append(score)

    def accuracy(results):
        values = [100 * result["accuracy"] for result in results]
        return f"{np.mean(values):.1f} ({min(values):.1f}-{max(values):.1f}, n={len(values)})"

    def percent(results, key):
        values = [100 * result[key] for result in results if result[key] is not None]
        return f"{np.mean(values):.1f}" if values else ""

    def cost(results):
        return f"{np.mean([r[0] for r in results]):.0f} s, {max(r[1] for r in results):.0f} MB"

    def cells(by_tool, summary):
        return [summary(by_tool[tool]) if by_tool.get(tool) else "" for tool in TOOLS]

    def calibration(results):
        return f"{np.mean([result['calibration_error'] for result in results]):.3f}"

    print_table(
        ("Accuracy, % (range)", *TOOLS, "signclf's calibration error"),
        [
            (n, *cells(t, accuracy), cells({"signclf": t.get("signclf")}, calibration)[0])
            for n, t in scores.items()
        ],
    )
    print_table(
        ("None of these, %", "Right and kept", "Unknowns turned away"),
        [
            (name, percent(ours, "accepted_accuracy"), percent(ours, "unknown_rejected"))
            for name, tools in scores.items()
            if (ours := tools.get("signclf"))
        ],
    )
    print_table(
        ("Training", *TOOLS), [(name, *cells(tools, cost)) for name, tools in costs.items()]
    )
    both = [tools for tools in costs.values() if tools.get("signclf") and tools.get("finetune")]
    ours, theirs = (sum(np.mean(tools[t], axis=0)[0] for tools in both) for t in TOOLS[:2])
    if both:
        print(f"\nSummed over {len(both)} benchmarks: {ours / theirs:.2f} of the fine-tune's time.")
    print("12 of the 120 SIGNS test photos are copies of training photos.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public sets; see docs/benchmarks.md")
    parser.add_argument("--results", type=Path, default=Path(__file__).parent / "results")
    parser.add_argument("--tools", nargs="*", choices=TOOLS, default=TOOLS)
    parser.add_argument("--only", default="", help="a regular expression for the runs' names")
    parser.add_argument("--seeds", type=int, default=1, help="how many to train with")
    parser.add_argument("--model", default="auto", help="ours; give it a --results of its own")
    parser.add_argument("--finetune-python", default=sys.executable)
    parser.add_argument("--landmarks-python", default=sys.executable)
    options = parser.parse_args()
    folder = options.results.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for run in runs(options.data.resolve(), folder, options.seeds):
        tools = TOOLS_BY_SUFFIX.get(run.training[0][0].suffix.lower(), SOUND_TOOLS)
        for tool in options.tools:
            path = folder / f"{run.name}.{tool}.json"
            if path.exists() or not re.search(options.only, run.name):
                continue
            if tool in tools:
                print(path.stem, file=sys.stderr)
                python = getattr(options, f"{tool}_python", sys.executable)
                result = run_tool(tool, python, run, folder, options.model)
                (draft := folder / "draft").write_text(json.dumps(result))
                draft.replace(path)
    report(folder)


if __name__ == "__main__":
    main()
