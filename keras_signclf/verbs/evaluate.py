"""`evaluate`."""

from ..core import progress
from ..core.writing import PathLike, check_output
from ..reports.evaluation import Evaluation
from ..runtimes.loading import Model, resolve
from ..runtimes.scoring import find_test_examples, score_examples
from ..sources.finding import Data, Groups


def evaluate(
    model: Model,
    data: Data,
    *,
    labels: str | None = None,
    groups: Groups = None,
    sampling_rate: int | None = None,
    skip_bad: bool = False,
    report: PathLike | None = None,
    verbose: bool = True,
) -> Evaluation:
    """Scores a model on labelled data.

    Of data that you have split, only the test part is read. A file that gets no answer counts as
    wrong. The model recognises its training files and their copies, and scores the others apart.

    Args:
        model: A model from this library, or the path of a `.keras`, `.tflite` or `.onnx` file.
        data: Labelled data, in any form that `train` takes.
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
        and `unseen` has the same scores without them.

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
        evaluation = score_examples(model, description, examples, skip_bad)
    if report:
        evaluation.save_report(report)
    return evaluation
