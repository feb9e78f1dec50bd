"""The command line that both peers share."""

import argparse
import csv
import json


def run(train, predict):
    parser = argparse.ArgumentParser()
    parser.add_argument("verb", choices=("train", "evaluate"))
    parser.add_argument("model")
    parser.add_argument("csv")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with open(options.csv, newline="", encoding="utf-8") as file:
        paths, labels = zip(*list(csv.reader(file))[1:], strict=True)
    if options.verb == "train":
        train(options.model, paths, labels, options.seed)
    else:
        answers = predict(options.model, paths)
        hits = sum(answer == label for answer, label in zip(answers, labels, strict=True))
        print(json.dumps({"accuracy": hits / len(labels)}))
