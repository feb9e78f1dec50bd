"""The data of one training, decoded once, and the models that are built for it."""

from dataclasses import replace
from functools import partial
from typing import Any

import keras
import numpy as np

from ..core import progress
from ..core.description import ModelInput
from ..core.errors import InputError, WrongKind
from ..core.example import InMemory, classes_of
from ..core.progress import counted
from ..core.sampling import evenly_spaced
from ..kinds import KINDS
from ..layers.classifier import are_numbered
from ..models.assembly import compile_for_labels, fresh_optimizer
from ..models.family import FAMILIES, Family, Recipe, Sizes, family_named
from ..models.head import HEAD_RECIPE, with_new_head
from ..models.parts import Parts
from ..sources.datasets import dataset_classes
from ..sources.decoding import Decoded, decode
from ..sources.finding import Data, check_array_rates, check_labels, name_of
from ..sources.splits import Validation, find_training_examples
from ..sources.windows import cut_into_windows
from .features import Features
from .learner import Learner
from .options import Options
from .seeding import seeded

_MAX_FILES_SIZED = 1000


class Task:
    """Finds the examples in `data`, and builds learners on them.

    The files are decoded when the first learner is built, for its input. The `model` that the
    user asked for decides whether a video stands for its pictures or its sound.

    Attributes:
        options: The user's choices.
        kind: That of the examples.
        class_names: In the order that a new model gives them.
        fraction: The share of the examples that is still to be held out.
    """

    def __init__(
        self, data: Data, validation: Validation, options: Options, model: str | keras.Model
    ) -> None:
        self.options, self._where = options, name_of(data)
        find = partial(
            find_training_examples,
            data,
            validation,
            labels=options.labels,
            groups=options.groups,
            sampling_rate=options.sampling_rate,
        )
        try:
            self._examples, self.fraction = find(kind=_kind_asked_for(model, options))
        except WrongKind:  # A later message names the models that suit the data.
            self._examples, self.fraction = find()
        self.kind = KINDS[self._examples[0].kind]
        self.class_names = classes_of(self._examples)
        if set(dataset_classes(data)) == set(self.class_names):
            self.class_names = dataset_classes(data)
        if len(self.class_names) < 2:
            raise InputError(
                f'{self._where} has only the class "{self.class_names[0]}". Add at least one '
                "more, such as a folder of background sounds or other signs."
            )
        if others := sorted(options.sizes.keys() - set(self.kind.size_options)):
            raise InputError(f"`{others[0]}` does not apply to {self.kind.name}s. Leave it out.")
        self._decoded: Decoded | None = None
        self._learners: dict[Any, Learner] = {}
        self._sizes: dict[Sizes, dict[str, Any]] = {}

    def learner(self, model: str | keras.Model) -> Learner:
        """The learner for a family's name, or for the user's own model. Each is made once."""
        if model not in self._learners:
            built = (
                self._build(family_named(model)) if isinstance(model, str) else self._adopt(model)
            )
            parts = Parts(built)
            recipe = self._recipe_for(parts)
            features = Features(parts, self._decoded_for(parts.description.input))
            self._learners[model] = Learner(parts, recipe, features, self.options.seed)
        return self._learners[model]

    def variant(self, learner: Learner, batch_size: int, **settings: Any) -> Learner:
        """A learner for a new model of the same family and input, on the same features."""
        parts, description = learner.parts, learner.parts.description
        with seeded(self.options.seed):
            if parts.has_linear_head:
                model = with_new_head(parts, **settings)
            else:
                build = FAMILIES[parts.family_name].build
                model = build(description.class_names, **description.input.sizes, **settings)
        recipe = replace(learner.recipe, batch_size=batch_size)
        return Learner(Parts(model), recipe, learner.features, self.options.seed)

    def _build(self, family: Family) -> keras.Model:
        self._check_kind(family.kind, family.name)
        check_array_rates(self._examples)
        with seeded(self.options.seed):
            return family.build(self.class_names, **self._sizes_for(family) | self.options.sizes)

    def _sizes_for(self, family: Family) -> dict[str, Any]:
        if family.sizes is None:
            return {}
        if family.sizes not in self._sizes:
            sample = evenly_spaced(self._examples, _MAX_FILES_SIZED)
            with progress.verbosity(False):  # Decoding will say what is damaged.
                sizes = self._sizes[family.sizes] = family.sizes(sample, self.options.sizes)
            if (slowdown := sizes.get("slowdown")) and self._decoded is None:
                progress.note(f"Slowing the sounds down {slowdown:.3g} times, to hear their highs.")
        return self._sizes[family.sizes]

    def _adopt(self, model: keras.Model) -> keras.Model:
        parts = Parts(model)
        self._check_kind(parts.description.input.kind, parts.family_name)
        self._check_sizes(parts.description.input)
        if parts.hand_chooser:
            parts.hand_chooser.forget()
        own = parts.description.class_names
        are_other_names = len(own) == len(self.class_names) and set(own) != set(self.class_names)
        if are_numbered(own) and are_other_names:
            parts.describe(class_names=self.class_names)
        check_labels(self._examples, parts.description.class_names, self._where)
        return compile_for_labels(model, fresh_optimizer(model))

    def _recipe_for(self, parts: Parts) -> Recipe:
        family = FAMILIES.get(parts.family_name)
        general = HEAD_RECIPE if parts.has_linear_head else Recipe(augment=self.kind.vary)
        recipe = family.recipe if family else general
        return replace(recipe, batch_size=self.options.batch_size or recipe.batch_size)

    def _check_kind(self, kind: str, name: str) -> None:
        if kind != self.kind.name:
            fitting = [family.name for family in FAMILIES.values() if family.kind == self.kind.name]
            raise InputError(
                f"{self._where} holds {self.kind.name}s, but {name} takes {kind}s. "
                f"Choose from: {', '.join(fitting)}."
            )

    def _check_sizes(self, spec: ModelInput) -> None:
        given = self.options.sizes
        if any(isinstance(example.source, InMemory) for example in self._examples):
            given.pop("sampling_rate", None)  # It is that of the arrays, which are resampled.
        for name, value in given.items():
            if not np.allclose(value, spec.sizes[name], rtol=1e-3):
                raise InputError(
                    f"The model was built with {name}={spec.sizes[name]}, not {value}. "
                    "Leave it out here, or give it to the factory."
                )

    def _decoded_for(self, spec: ModelInput) -> Decoded:
        if self._decoded is None:
            windows = cut_into_windows(self._examples, spec, self.class_names)
            self._decoded = decode(windows, spec, self.options.skip_bad)
            if lost := set(self.class_names) - set(classes_of(self._decoded.examples)):
                raise InputError(f'No file of the class "{min(lost)}" is readable. Fix or drop it.')
        return self._decoded.for_input(spec)


def _kind_asked_for(model: str | keras.Model, options: Options) -> str | None:
    """The model's kind, or else the only one that the given sizes apply to."""
    if not isinstance(model, str):
        return Parts(model).description.input.kind
    if model in FAMILIES:
        return FAMILIES[model].kind
    kinds = [name for name, kind in KINDS.items() if options.sizes.keys() & set(kind.size_options)]
    return kinds[0] if len(kinds) == 1 else None


def label_conflicts(data: Decoded) -> str | None:
    """A sentence on the files that have copies under other labels, if there are any."""
    first_copies: dict[int, int] = {}
    conflicts = {}
    for index, number in enumerate(data.copies.tolist()):
        first = data.examples[first_copies.setdefault(number, index)]
        if first.label != data.examples[index].label:
            conflicts[number] = first, data.examples[index]
    if not conflicts:
        return None
    one, other = next(iter(conflicts.values()))
    return (
        f"Found {counted(len(conflicts), 'file')} under two labels, such as {one.short_name} "
        f'("{one.label}") and its copy {other.short_name} ("{other.label}"). '
        "`inspect` lists them all."
    )
