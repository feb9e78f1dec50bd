"""Scoring a model on labelled examples."""

from collections.abc import Sequence

import numpy as np

from ..core import progress
from ..core.description import Description
from ..core.errors import UnreadableFile, handle_unreadable
from ..core.example import Example, Source, digest_of
from ..core.outcome import Outcome
from ..kinds import KINDS
from ..reports.evaluation import Evaluation
from ..sources.decoding import fingerprint_of
from ..sources.finding import Data, Groups, find_examples, held_out_part, name_of
from ..sources.hashes import are_among, hashes_of
from ..sources.windows import cut_into_windows
from .loading import LoadedModel
from .running import classify_sources


def find_test_examples(
    data: Data,
    description: Description,
    labels: str | None = None,
    groups: Groups = None,
    sampling_rate: int | None = None,
) -> list[Example]:
    """The examples to score a model on: of data that the user has split, the held-out part."""
    examples = find_examples(
        data,
        labels=labels,
        groups=groups,
        kind=description.input.kind,
        known_classes=description.class_names,
        sampling_rate=sampling_rate,
    )
    return held_out_part(examples, name_of(data))


def score_examples(
    model: LoadedModel, description: Description, examples: Sequence[Example], skip_bad: bool
) -> Evaluation:
    """Classifies every example, and notes those that the model was trained on."""
    spec, stored = description.input, description.training_hashes
    examples = cut_into_windows(examples, spec, description.class_names)
    readable, outcomes, digests, fingerprints, errors = [], [], [], [], []
    results = classify_sources(model, description, [example.source for example in examples])
    with progress.bar("Predicting", len(examples)) as advance:
        for example, result in zip(examples, results, strict=True):
            advance(1)
            if isinstance(result, UnreadableFile):
                errors.append(result)
                continue
            decoded, outcome = result
            readable.append(example)
            outcomes.append(outcome)
            if stored:
                digests.append(digest_of(example.source))
                fingerprints.append(fingerprint_of(example.source, decoded, spec))
    handle_unreadable(errors, len(examples), skip_bad)
    was_seen = [False] * len(readable)
    if stored:
        hashes = hashes_of(digests, np.stack(fingerprints))
        was_seen = are_among(hashes, stored, KINDS[spec.kind].copy_similarity).tolist()
    return Evaluation(description.class_names, readable, outcomes, spec, was_seen)


def classify_unknowns(
    model: LoadedModel, description: Description, sources: Sequence[Source], skip_bad: bool
) -> list[tuple[Example, Outcome]]:
    """What the model makes of inputs that are none of its classes."""
    outcomes, errors = [], []
    results = classify_sources(model, description, sources)
    with progress.bar("Predicting the unknown", len(sources)) as advance:
        for source, result in zip(sources, results, strict=True):
            advance(1)
            if isinstance(result, UnreadableFile):
                errors.append(result)
            else:
                outcomes.append((Example(source, description.input.kind, "unknown"), result[1]))
    handle_unreadable(errors, len(sources), skip_bad)
    return outcomes
