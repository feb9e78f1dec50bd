"""From a look at the data to a score on people or recordings that the model has never met."""

import argparse

import keras_signclf as ksc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data")
parser.add_argument("folder", help="where the two reports go")
parser.add_argument("--labels", help="finds the label in a file's name")
parser.add_argument("--groups", help="finds the speaker, signer or recording there")
parser.add_argument("--model", default="auto")
parser.add_argument("--folds", type=int, default=5)
parser.add_argument("--epochs", type=int)
options = parser.parse_args()
naming = {"labels": options.labels, "groups": options.groups}

inspection = ksc.inspect(options.data, report=f"{options.folder}/data.html", **naming)
for finding in inspection.findings:
    print(finding.message, finding.advice)

scores = ksc.cross_validate(
    options.data,
    model=options.model,
    folds=options.folds,
    epochs=options.epochs,
    skip_bad=True,
    report=f"{options.folder}/scores.html",
    **naming,
)
print(scores)
