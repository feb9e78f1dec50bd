"""Examples decoded once for a model's input."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core import progress
from ..core.errors import UnreadableFile, handle_unreadable
from ..core.example import Example, classes_of
from ..core.parallel import read_all
from ..kinds.fingerprints import picture_fingerprint, sound_fingerprint
from ..kinds.inputs import AudioInput, ImageInput, ModelInput
from .copies import link, near_pairs, same_key_pairs
from .store import Store


@dataclass(frozen=True)
class Decoded:
    """The readable examples, with their arrays and what tells copies apart."""

    examples: list[Example]
    input: ModelInput
    arrays: Store
    digests: list[str]
    fingerprints: np.ndarray

    def batch(self, indices: Iterable[int]) -> np.ndarray:
        return self.input.stack(self.arrays.take(indices))

    def labels(self, class_names: Sequence[str]) -> np.ndarray:
        numbers = {name: number for number, name in enumerate(class_names)}
        return np.array([numbers[example.label] for example in self.examples], np.int32)

    @cached_property
    def exact_copies(self) -> np.ndarray:
        return same_key_pairs(self.digests)

    @cached_property
    def near_copies(self) -> np.ndarray:
        return near_pairs(self.fingerprints)

    @cached_property
    def units(self) -> np.ndarray:
        """A number for each example. A split never separates examples with equal numbers."""
        size, near = len(self.examples), self.near_copies
        firm = [self.exact_copies, same_key_pairs(example.group for example in self.examples)]
        labels = self.labels(classes_of(self.examples))
        units = link(size, *firm, near)
        # When a whole class looks alike, as beeps do, that is its nature and not copying.
        uniform = np.bincount(np.unique(np.stack([labels, units]), axis=1)[0]) == 1
        return link(size, *firm, near[~uniform[labels[near]].any(axis=1)])

    def for_input(self, other: ModelInput) -> "Decoded":
        """The same examples for another model, decoded again only if it needs more detail."""
        own = self.input
        if own == other:
            return self
        both_images = isinstance(own, ImageInput) and isinstance(other, ImageInput)
        if both_images and np.less_equal(other.shape, own.shape).all():
            return replace(self, input=other)
        with progress.verbosity(False):
            return decode(self.examples, other)


def decode(examples: Sequence[Example], input: ModelInput, skip_bad: bool = False) -> Decoded:
    """Decodes in parallel. Unreadable files are all listed in one error, or else left out."""

    def read(example: Example) -> tuple[Example, np.ndarray, str, np.ndarray]:
        array = input.decode(example.source)
        if isinstance(input, AudioInput):
            fingerprint = sound_fingerprint(array, input.sampling_rate)
        else:
            fingerprint = picture_fingerprint(array)
        return example, array, example.digest(), fingerprint

    readable, arrays, digests, fingerprints, errors = [], Store(), [], [], []
    with progress.bar(f"Reading {len(examples)} {input.kind}s", len(examples)) as advance:
        for result in read_all(read, examples):
            advance(1)
            if isinstance(result, UnreadableFile):
                errors.append(result)
                continue
            readable.append(result[0])
            arrays.append(result[1])
            digests.append(result[2])
            fingerprints.append(result[3])
    handle_unreadable(errors, len(examples), skip_bad)
    return Decoded(readable, input, arrays, digests, np.stack(fingerprints))
