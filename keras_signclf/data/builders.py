"""From any form of `DATA` to `tf.data` datasets."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import tensorflow as tf

from ..core import progress
from ..core.errors import InputError
from ..core.example import classes_of, clean_label
from ..kinds.inputs import AudioInput, ImageInput, ModelInput
from ..sources.decoding import decode
from ..sources.finding import Data, Groups
from ..sources.splits import Validation, find_training_examples, split
from .augmentation import vary_pictures, vary_samples
from .batches import batches

Datasets: TypeAlias = tf.data.Dataset | tuple[tf.data.Dataset, tf.data.Dataset]


def audio_dataset(
    data: Data, *, sampling_rate: int = 30000, duration: float = 1.0, **options: Any
) -> Datasets:
    """Batches of mono samples in -1..1, float32 (batch, samples), with their labels.

    Files are resampled to `sampling_rate`, and arrays are taken to be at it. A clip longer than
    `duration` seconds keeps its loudest part, and a shorter one ends in zeros. The other options
    and the result are those of `dataset`.
    """
    return dataset(data, AudioInput.lasting(sampling_rate, duration), **options)


def image_dataset(data: Data, *, image_size: int = 64, **options: Any) -> Datasets:
    """Batches of RGB pixels in 0..255, float32 (batch, size, size, 3), with their labels.

    The whole picture is scaled to fit, and the rest takes the colour of its edge. The other
    options and the result are those of `dataset`.
    """
    return dataset(data, ImageInput.square(image_size), **options)


def dataset(
    data: Data,
    spec: ModelInput,
    *,
    validation: Validation = None,
    batch_size: int = 32,
    label_mode: str | None = "int",
    class_names: Sequence[str] = (),
    labels: str | None = None,
    groups: Groups = None,
    shuffle: bool = True,
    augment: bool = False,
    drop_remainder: bool | None = None,
    skip_bad: bool = False,
    seed: int = 0,
    verbose: bool = True,
) -> Datasets:
    """What both builders share.

    Args:
        data: Class folders, a flat folder, a CSV, an `.h5` file, arrays or (input, label) pairs.
        spec: How a file becomes an input.
        validation: The fraction to hold out, or other data.
        batch_size: Examples in a batch.
        label_mode: "int", "categorical", "binary" or None, as in Keras.
        class_names: Fixes the classes and their order, as a test set needs.
        labels: A regular expression that finds the label in a file's name.
        groups: One that finds the speaker or recording there, or a group for each example.
        shuffle: Gives the training batches a new order in every epoch.
        augment: Varies the training batches at random.
        drop_remainder: Drops a short last training batch. By default it is dropped when there
            are several devices, where an empty share turns batch normalisation to NaN.
        skip_bad: Leaves out unreadable files in place of refusing them.
        seed: Of the split, the order and the augmentation.
        verbose: Shows progress.

    Returns:
        A dataset, or with `validation` a training and a validation dataset. Each has the
        attributes `class_names` and `file_paths`.
    """
    names = tuple(map(clean_label, class_names))
    with progress.verbosity(verbose):
        examples, fraction = find_training_examples(
            data,
            0 if validation is None else validation,
            labels=labels,
            groups=groups,
            kind=spec.kind,
            known_classes=names,
        )
        decoded = decode(examples, spec, skip_bad)
        training, held_out = split(decoded, fraction, seed)
    names = names or classes_of(examples)
    targets = _encode(decoded.labels(names), len(names), label_mode)
    if drop_remainder is None:
        several = tf.distribute.has_strategy() or len(tf.config.list_logical_devices("GPU")) > 1
        drop_remainder = several and len(training) >= batch_size
    vary = vary_samples if spec.kind == "sound" else vary_pictures
    random = np.random.default_rng(seed)

    def build(indices: np.ndarray, is_training: bool) -> tf.data.Dataset:
        def load(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            inputs = decoded.batch(batch).astype(np.float32, copy=False)
            return vary(inputs, random) if augment and is_training else inputs, targets[batch]

        result = batches(
            load,
            indices,
            batch_size,
            shuffle_seed=seed if shuffle and is_training else None,
            drop_remainder=drop_remainder and is_training,
        )
        if label_mode is None:
            result = result.map(lambda inputs, _: inputs)
        result.class_names = list(names)
        result.file_paths = [decoded.examples[index].name for index in indices]
        return result

    if not len(held_out):
        return build(training, True)
    return build(training, True), build(held_out, False)


def _encode(labels: np.ndarray, num_classes: int, label_mode: str | None) -> np.ndarray:
    if label_mode in ("int", None):
        return labels
    if label_mode == "categorical":
        return np.eye(num_classes, dtype=np.float32)[labels]
    if label_mode == "binary" and num_classes == 2:
        return labels[:, None].astype(np.float32)
    raise InputError(
        'Expected `label_mode` to be "int", "categorical", None, or "binary" with two classes. '
        f"Got {label_mode!r} with {num_classes} classes."
    )
