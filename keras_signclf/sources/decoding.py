"""Examples decoded once for a model's input."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core import progress
from ..core.description import ModelInput
from ..core.errors import UnreadableFile, handle_unreadable
from ..core.example import Example, digest_of
from ..core.parallel import read_all
from ..kinds import KINDS
from .copies import components, copy_sets, same_key_pairs
from .hashes import hashes_of
from .store import Store


@dataclass(frozen=True)
class Decoded:
    """The readable examples, with their arrays and what tells copies apart.

    Attributes:
        digests: The SHA-256 of each.
        fingerprints: (examples, size), alike for near copies.
        copies: A number for each example, equal for exact and near copies.
    """

    examples: list[Example]
    input: ModelInput
    arrays: Store
    digests: list[str]
    fingerprints: np.ndarray
    copies: np.ndarray

    def batch(self, indices: Iterable[int]) -> np.ndarray:
        """These examples as a model takes them."""
        return self.input.stack(self.arrays.take(indices))

    def labels(self, class_names: Sequence[str]) -> np.ndarray:
        """The number that each example's label has in `class_names`."""
        numbers = {name: number for number, name in enumerate(class_names)}
        return np.array([numbers[example.label] for example in self.examples], np.int32)

    def hashes(self, indices: np.ndarray) -> np.ndarray:
        """What a model keeps of these examples, in order to know them again."""
        return hashes_of([self.digests[index] for index in indices], self.fingerprints[indices])

    @cached_property
    def units(self) -> np.ndarray:
        """A number for each example. A split never separates examples with equal numbers."""
        same_group = same_key_pairs(example.group for example in self.examples)
        return components(len(self.examples), same_key_pairs(self.copies.tolist()), same_group)

    def for_input(self, other: ModelInput) -> "Decoded":
        """The same examples for another model, decoded again only if it needs more detail."""
        if self.input == other:
            return self
        if self.input.covers(other):
            return replace(self, input=other)
        with progress.verbosity(False):
            return replace(decode(self.examples, other), copies=self.copies)


def decode(examples: Sequence[Example], spec: ModelInput, skip_bad: bool = False) -> Decoded:
    """Decodes in parallel. Unreadable files are all listed in one error, or else left out."""

    def read(example: Example) -> tuple[np.ndarray, str, np.ndarray]:
        array = spec.decode(example.source)
        return array, digest_of(example.source), spec.fingerprint(array)

    readable, arrays, digests, fingerprints, errors = [], Store(), [], [], []
    with progress.bar(f"Reading {len(examples)} {spec.kind}s", len(examples)) as advance:
        for example, result in zip(examples, read_all(read, examples), strict=True):
            advance(1)
            if isinstance(result, UnreadableFile):
                errors.append(result)
                continue
            array, digest, fingerprint = result
            readable.append(example)
            arrays.append(array)
            digests.append(digest)
            fingerprints.append(fingerprint)
    handle_unreadable(errors, len(examples), skip_bad)
    stacked = np.stack(fingerprints)
    labels = [example.label for example in readable]
    copies = copy_sets(digests, stacked, KINDS[spec.kind].copy_similarity, labels)
    return Decoded(readable, spec, arrays, digests, stacked, copies)
