"""`train`."""

from collections.abc import Sequence

import keras

from ..core import progress
from ..core.writing import PathLike, check_output
from ..kinds.picture.input import ImageSize
from ..sources.finding import Data, Groups
from ..sources.splits import Validation, split
from ..training.finishing import deliver, summarize, train_selected
from ..training.options import Options
from ..training.selection import Selector
from ..training.task import Task


def train(
    data: Data,
    *,
    model: str | keras.Model = "auto",
    validation: Validation = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    sampling_rate: int | None = None,
    duration: float | None = None,
    image_size: ImageSize | None = None,
    labels: str | None = None,
    groups: Groups = None,
    skip_bad: bool = False,
    seed: int = 0,
    callbacks: Sequence[keras.callbacks.Callback] | None = None,
    output: PathLike | None = None,
    report: PathLike | None = None,
    verbose: bool = True,
) -> keras.Model:
    """Turns labelled sounds, pictures or videos into a calibrated model.

    The data's test part, if it has one, is never read. Copies of a file stay on one side of the
    split, so a class that holds nothing else gets no validation score.

    Args:
        data: Class folders or a zip archive of them, a flat folder with `labels`, annotated
            recordings, YOLO or VOC folders, a CSV, a pandas table, an `.h5` file,
            `(inputs, labels)`, `(input, label)` rows, or a `tf.data` dataset.
        model: "auto", a factory's name, or a model from a factory, which is trained in place. If
            you have made its pretrained encoder trainable, that is fine-tuned after the head.
        validation: The fraction to hold out, or other data. By default it is the data's own
            validation part if it has one, and else 0.2. With 0, the model learns from every file.
        epochs: Passes over the data. By default, chosen from its amount.
        batch_size: Examples in a step. By default, the model's own.
        sampling_rate: Of the model, in hertz, and of any arrays of samples. By default from the
            files.
        duration: Of the model's input, in seconds. By default from the files.
        image_size: The side of the model's input in pixels, or its (height, width).
        labels: A regular expression that finds the label in a file's name.
        groups: A regular expression that finds the speaker, signer or recording in a file's name,
            or a group for each example. A group stays on one side of every split.
        skip_bad: Leaves out unreadable files in place of refusing them.
        seed: The same seed gives the same model on the same processor.
        callbacks: Keras callbacks for the main fit. They see the whole model. One that sets the
            learning rate takes the place of the built-in schedule.
        output: A `.keras` file to save the model to.
        report: An `.html` file to write a self-contained report to.
        verbose: Shows notes and progress on stderr.

    Returns:
        A Keras model from raw samples or pixels to (batch, classes) probabilities. Its attribute
        `results` has `accuracy`, `validation`, `history`, `reason` and `caveats`, and prints as
        tables.

    Raises:
        InputError: If the data, a path or an option cannot be used, or if training diverges.

    Examples:
        >>> model = ksc.train("signs", model="sign_cnn", epochs=2)
        >>> ksc.class_names(model)
        ['fist', 'five', 'two']
        >>> model.results.num_examples, model.results.validation.num_examples
        (57, 15)
    """
    check_output(output, ".keras")
    check_output(report, ".html")
    options = Options(
        epochs, batch_size, sampling_rate, duration, image_size, labels, groups, skip_bad, seed
    )
    with progress.verbosity(verbose):
        task = Task(data, validation, options, model)
        selector = Selector(task, model)
        sides = split(selector.first.features.data, task.fraction, seed)
        selection = selector.select(sides.training)
        if selection.reason:
            progress.note(selection.reason)
        fit = train_selected(selection, sides, options, callbacks)
        return deliver(fit, summarize(fit, sides, selection.reason), output, report)
