"""From any form of data to `tf.data` datasets, for any kind of input."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias, cast

import numpy as np
import tensorflow as tf

from ..core import progress
from ..core.description import ModelInput
from ..core.errors import HasNoLabels, InputError, check_range
from ..core.example import Example, classes_of, clean_label
from ..kinds import KINDS
from ..sources.datasets import Origin
from ..sources.decoding import Decoded, decode
from ..sources.finding import Data, Groups
from ..sources.splits import Validation, find_training_examples, split
from ..sources.unlabelled import Inputs, find_sources
from ..sources.windows import cut_into_windows
from .batches import batches

Datasets: TypeAlias = tf.data.Dataset | tuple[tf.data.Dataset, tf.data.Dataset]
_MAX_BATCH_SIZE, _LOADED_AT_ONCE = 1_000_000, 32
_UNLABELLED = "unlabelled"


@dataclass(frozen=True)
class Reading:
    """A builder's arguments that say which examples there are."""

    validation: Validation
    class_names: Sequence[str] | None
    labels: str | None
    groups: Groups
    skip_bad: bool


@dataclass(frozen=True)
class Batching:
    """A builder's arguments that say how they are served."""

    batch_size: int | None
    label_mode: str | None
    shuffle: bool
    augment: bool
    drop_remainder: bool | None
    seed: int

    def __post_init__(self) -> None:
        if self.batch_size is not None:
            check_range("batch_size", self.batch_size, 1, _MAX_BATCH_SIZE)


def build_datasets(data: Data, spec: ModelInput, reading: Reading, batching: Batching) -> Datasets:
    """One dataset, or with validation two."""
    names = tuple(map(clean_label, () if reading.class_names is None else reading.class_names))
    examples, fraction = _find(data, spec, reading, names, needs_labels=bool(batching.label_mode))
    names = names or classes_of(examples)
    decoded = decode(cut_into_windows(examples, spec, names), spec, reading.skip_bad)
    sides = split(decoded, fraction, batching.seed)
    if sides.caveat and not len(sides.validation):
        raise InputError(f"Nothing can be held out. {sides.caveat}")
    if sides.caveat:
        progress.note(sides.caveat)
    if batching.drop_remainder is None:
        several = tf.distribute.has_strategy() or len(tf.config.list_logical_devices("GPU")) > 1
        fills_a_batch = len(sides.training) >= (batching.batch_size or 1)
        batching = replace(batching, drop_remainder=several and fills_a_batch)
    training = _dataset(decoded, sides.training, names, batching)
    if not len(sides.validation):
        return training
    as_it_is = replace(batching, shuffle=False, augment=False, drop_remainder=False)
    return training, _dataset(decoded, sides.validation, names, as_it_is)


def _find(
    data: Data, spec: ModelInput, reading: Reading, names: tuple[str, ...], needs_labels: bool
) -> tuple[list[Example], float]:
    rate = spec.sizes.get("sampling_rate")

    def find(labelled: Data) -> tuple[list[Example], float]:
        return find_training_examples(
            labelled,
            0 if reading.validation is None else reading.validation,
            labels=None if reading.labels == "inferred" else reading.labels,  # Keras's default.
            groups=reading.groups,
            kind=spec.kind,
            known_classes=names,
            sampling_rate=rate,
        )

    try:
        return find(data)
    except HasNoLabels:
        if needs_labels:
            raise
    return find([(source, _UNLABELLED) for source in find_sources(cast(Inputs, data), spec, rate)])


def _dataset(
    decoded: Decoded, indices: np.ndarray, names: tuple[str, ...], batching: Batching
) -> tf.data.Dataset:
    targets = _encode(decoded.labels(names), len(names), batching.label_mode)
    kind, random = KINDS[decoded.input.kind], np.random.default_rng(batching.seed)

    def load(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        inputs = decoded.batch(batch).astype(np.float32, copy=False)
        return kind.vary(inputs, random) if batching.augment else inputs, targets[batch]

    dataset = batches(
        load,
        indices,
        batching.batch_size or _LOADED_AT_ONCE,
        shuffle_seed=batching.seed if batching.shuffle else None,
        drop_remainder=bool(batching.drop_remainder and batching.batch_size),
    )
    if batching.batch_size is None:
        dataset = dataset.unbatch().apply(tf.data.experimental.assert_cardinality(len(indices)))
    if batching.label_mode is None:
        dataset = dataset.map(lambda inputs, _: inputs)
    examples = [replace(decoded.examples[index], part=None) for index in indices]
    dataset.class_names = None if names == (_UNLABELLED,) else list(names)
    dataset.file_paths = [example.name for example in examples]
    dataset.origin = Origin(examples, decoded.input, decoded.hashes(indices))
    return dataset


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
