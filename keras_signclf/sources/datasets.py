"""`tf.data` datasets as data. This needs no import of TensorFlow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.description import ModelInput
from ..core.errors import InputError
from ..core.example import Example, InMemory, clean_label
from ..core.private import upstream_datasets
from .rows import Row, plain_labels

_ENDLESS = -1  # `tf.data.INFINITE_CARDINALITY`


@dataclass(frozen=True)
class Origin:
    """What a builder's dataset was made from. It is the dataset's attribute `origin`."""

    examples: Sequence[Example]
    input: ModelInput
    hashes: np.ndarray


def is_dataset(data: object) -> bool:
    """Whether this is a `tf.data.Dataset`."""
    return hasattr(data, "as_numpy_iterator") and hasattr(data, "element_spec")


def inherited(dataset: Any, attribute: str) -> Any:
    """An attribute of a dataset or of one that it was made from, as `prefetch` drops them."""
    values = (getattr(each, attribute, None) for each in upstream_datasets(dataset))
    return next((value for value in values if value is not None), None)


def dataset_classes(data: object) -> tuple[str, ...]:
    """The names that a dataset's labels stand for, if it is a dataset and they are known."""
    names = inherited(data, "class_names") if is_dataset(data) else None
    return tuple(map(clean_label, names or ()))


def read_dataset(dataset: Any, sampling_rate: int | None) -> list[Row]:
    """The inputs and labels that a dataset yields."""
    inputs, labels = [], []
    for batch, batch_labels in dataset_batches(dataset, sampling_rate):
        if batch_labels is None or len(batch_labels) != len(batch):
            raise InputError("Expected a dataset of batches of (inputs, labels).")
        inputs += batch
        labels += list(batch_labels)
    numbers, names = plain_labels(labels), dataset_classes(dataset)
    if names and numbers.dtype.kind in "iuf" and np.isin(numbers, range(len(names))).all():
        numbers = np.array(names)[numbers.astype(int)]
    return [Row(value, clean_label(label)) for value, label in zip(inputs, numbers, strict=True)]


def dataset_batches(
    dataset: Any, sampling_rate: int | None
) -> Iterator[tuple[list[InMemory], np.ndarray | None]]:
    """Each element's inputs, and its labels if it has any."""
    if dataset.cardinality() == _ENDLESS:
        raise InputError("The dataset repeats for ever. Give it without `repeat()`.")
    origin = inherited(dataset, "origin")
    rate = sampling_rate or (origin and origin.input.sizes.get("sampling_rate"))
    count = 0
    for element in dataset.as_numpy_iterator():
        inputs, labels = element[:2] if isinstance(element, tuple) else (element, None)
        has_one_label = labels is not None and np.ndim(labels) == 0
        if has_one_label or (origin and inputs.ndim == len(origin.input.shape)):
            inputs, labels = [inputs], None if labels is None else np.asarray(labels)[None]
        yield [InMemory(x, f"The dataset[{count + n}]", rate) for n, x in enumerate(inputs)], labels
        count += len(inputs)
