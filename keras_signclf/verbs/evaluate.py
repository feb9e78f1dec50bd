"""`evaluate`."""

from dataclasses import replace
from typing import cast

from ..core import progress
from ..core.errors import InputError
from ..core.writing import PathLike, check_output
from ..detection.detectors import detector_for
from ..detection.hearing import SoundDetector
from ..detection.scoring import score_events
from ..reports.evaluation import Evaluation
from ..reports.event_evaluation import EventEvaluation
from ..runtimes.loading import Model, resolve
from ..runtimes.scoring import classify_unknowns, find_test_examples, score_examples
from ..sources.annotations import are_annotated, recordings_of
from ..sources.finding import Data, Groups
from ..sources.unlabelled import Inputs, find_sources


def evaluate(
    model: Model,
    data: Data,
    *,
    unknown: "Inputs | None" = None,
    labels: str | None = None,
    groups: Groups = None,
    sampling_rate: int | None = None,
    skip_bad: bool = False,
    report: PathLike | None = None,
    verbose: bool = True,
) -> Evaluation | EventEvaluation:
    """Scores a model on labelled data.

    Of data that you have split, only the test part is read. A silent clip, or a photo with no hand,
    counts as wrong. The model recognises its training files and their copies, and scores the
    others apart.

    Args:
        model: A model from this library, or the path of a `.keras`, `.tflite` or `.onnx` file.
        data: Labelled data, in any form that `train` takes.
        unknown: Inputs that are none of the classes, in any form that `predict` takes.
        labels: A regular expression that finds the label in a file's name.
        groups: A regular expression that finds the speaker, signer or recording in a file's name,
            or a group for each example.
        sampling_rate: Of any arrays of samples, in hertz. By default they are taken to be at the
            model's rate.
        skip_bad: Leaves out unreadable files in place of refusing them.
        report: An `.html` file to write a self-contained report to.
        verbose: Shows notes and progress on stderr.

    Returns:
        Scores that print as tables: `accuracy` with its 95% `interval`, `balanced_accuracy`,
        `calibration_error`, `precision` and `recall` by class, the `confusion` matrix,
        `group_accuracy` and the `mistakes`. `num_seen` counts the training files among the data,
        and `unseen` has the same scores without them. `accuracy` asks only whether the likeliest
        class is right. `accepted_accuracy` is the share that is right and not turned away as
        unknown, and `unknown_rejected` the share of the `unknown` inputs that gets no class.

        Annotated recordings are scanned, and scored as events. `total` then has `precision`,
        `recall` and `f1`, `by_class` and `by_threshold` have the same, and there is
        `false_alarms_per_hour`.

    Raises:
        InputError: If the model or a file cannot be read, or the data has a class that the model
            lacks.

    Examples:
        >>> scores = ksc.evaluate("sounds.keras", "new_sounds")
        >>> scores.num_examples, scores.num_seen, scores.confusion.shape
        (18, 0, (3, 3))
    """
    check_output(report, ".html")
    model, description = resolve(model)
    with progress.verbosity(verbose):
        examples = find_test_examples(data, description, labels, groups, sampling_rate)
        strangers = (
            [] if unknown is None else find_sources(unknown, description.input, sampling_rate)
        )
        evaluation: Evaluation | EventEvaluation
        if are_annotated(examples):
            if strangers:
                raise InputError(
                    "`unknown` is for clips. Give such a recording an empty label file."
                )
            evaluation = score_events(
                cast(SoundDetector, detector_for(model)), recordings_of(examples)
            )
        else:
            evaluation = score_examples(model, description, examples, skip_bad)
            if strangers:
                outcomes = classify_unknowns(model, description, strangers, skip_bad)
                evaluation = replace(evaluation, unknowns=outcomes)
    if report:
        evaluation.save_report(report)
    return evaluation
