"""Examples decoded once for a model's input."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from ..core import progress
from ..core.description import ModelInput
from ..core.errors import UnreadableFile, handle_unreadable
from ..core.example import Example, Source, Stretch, by_recording, digest_of
from ..core.parallel import read_all
from ..kinds import KINDS
from .copies import components, copy_sets, same_key_pairs
from .hashes import hashes_of
from .photo_labels import original_of
from .store import Store

Value = TypeVar("Value")
_BLOCKS_IN_A_RECORDING = 5


@dataclass(frozen=True)
class Decoded:
    """The readable examples, with their arrays and what tells copies apart.

    Attributes:
        digests: The SHA-256 of each.
        fingerprints: (examples, size), alike for near copies.
        copies: A number for each example, equal for exact and near copies.
        originals: For each example that was made from another file, what identifies that.
    """

    examples: list[Example]
    input: ModelInput
    arrays: Store
    digests: list[str]
    fingerprints: np.ndarray
    copies: np.ndarray
    originals: Sequence[Hashable | None]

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
        keys = self.copies.tolist(), self.originals, map(_group_of, self.examples)
        return components(len(self.examples), *map(same_key_pairs, keys))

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

    def identify(source: Source, array: np.ndarray) -> tuple[np.ndarray, str, np.ndarray]:
        return array, digest_of(source), fingerprint_of(source, array, spec)

    results = decode_sources([example.source for example in examples], spec, identify)
    readable, arrays, digests, fingerprints, errors = [], Store(), [], [], []
    with progress.bar(f"Reading {len(examples)} {spec.kind}s", len(examples)) as advance:
        for example, result in zip(examples, results, strict=True):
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
    return Decoded(
        readable, spec, arrays, digests, stacked, copies, list(map(original_of, readable))
    )


def decode_sources(
    sources: Iterable[Source], spec: ModelInput, then: Callable[[Source, np.ndarray], Value]
) -> Iterator[Value | UnreadableFile]:
    """Yields `then(source, decoded)` for each source in order, or else its error."""
    for files, stretches in by_recording(sources):
        yield from read_all(lambda source: then(source, spec.decode(source)), files)
        in_time = sorted(stretches, key=lambda stretch: stretch.start)
        decoded = zip(in_time, spec.decode_stretches(in_time), strict=True)
        waiting: dict[Stretch, np.ndarray] = {}
        for stretch in stretches:
            while stretch not in waiting:
                waiting.update([next(decoded)])
            yield then(stretch, waiting.pop(stretch))


def fingerprint_of(source: Source, decoded: np.ndarray, spec: ModelInput) -> np.ndarray:
    """Zeros for a part of a recording: a bird's syllables are as alike as copies, but are none."""
    return spec.fingerprint(np.zeros_like(decoded) if isinstance(source, Stretch) else decoded)


def _group_of(example: Example) -> object:
    """A recording that is in no group is split in blocks of time."""
    source = example.source
    if example.group is not None or not isinstance(source, Stretch):
        return example.group
    return source.recording, int(_BLOCKS_IN_A_RECORDING * source.start / source.recording.duration)
