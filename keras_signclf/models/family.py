"""A family of models: its factory, and all that training needs to know beside it."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

import keras
import numpy as np

from ..core.errors import InputError
from ..core.example import Example

Factory: TypeAlias = Callable[..., keras.Model]
AnyFactory = TypeVar("AnyFactory", bound=Factory)
Sizes: TypeAlias = Callable[[Sequence[Example], Mapping[str, Any]], dict[str, Any]]
Augment: TypeAlias = Callable[[np.ndarray, np.random.Generator], np.ndarray]


@dataclass(frozen=True)
class Recipe:
    """How `train` fits a model, as far as its factory's arguments do not say.

    Attributes:
        num_steps: About how many updates the model needs. It decides the number of epochs.
        epoch_range: The fewest and the most epochs that `num_steps` may lead to.
        batch_size: Examples in a step.
        augment: Varies a batch of what the frozen part gives, or of raw inputs if there is none.
        mixup: The parameter of mixup's beta distribution, or 0 for no mixup.
        label_smoothing: The share of each target that is spread over all classes.
    """

    num_steps: int = 1000
    epoch_range: tuple[int, int] = (5, 100)
    batch_size: int = 32
    augment: Augment | None = None
    mixup: float = 0.0
    label_smoothing: float = 0.1

    def epochs_for(self, num_examples: int) -> int:
        """The number of epochs that comes closest to `num_steps`."""
        fewest, most = self.epoch_range
        steps_per_epoch = max(1, num_examples // self.batch_size)
        return min(max(math.ceil(self.num_steps / steps_per_epoch), fewest), most)


@dataclass(frozen=True)
class Range:
    """A number that a search draws, with "log" or "linear" `sampling`."""

    low: float
    high: float
    sampling: str = "log"


Choices: TypeAlias = Range | list[int] | list[bool] | tuple[list[int], ...]
"""What a search tries for an argument. A tuple has a list for each entry of a tuple argument."""


@dataclass(frozen=True)
class Role:
    """A family's part in `model="auto"`. By default it has none.

    Attributes:
        preference: Of the families that have one, the lowest that suits the data is chosen.
            Equals are compared on a sample of the files.
        looks_for: What its encoder must find in the files for it to suit them, such as "a hand".
        joins: The families whose encoders this one has side by side. It is chosen if, on a sample,
            they do clearly better together.
        rival_below: It is tried when a linear head's accuracy is under this. It takes longer, and
            learns what no frozen encoder has. A family that found what it `looks_for` has no rival.
    """

    preference: int | None = None
    looks_for: str | None = None
    joins: tuple[str, ...] = ()
    rival_below: float = 0.0


@dataclass(frozen=True)
class Family:
    """What `register_family` records. Its arguments are described there."""

    name: str
    build: Factory
    kind: str
    recipe: Recipe
    search: Mapping[str, Choices] = field(default_factory=dict)
    sizes: Sizes | None = None
    role: Role = field(default_factory=Role)


FAMILIES: dict[str, Family] = {}


def register_family(
    *,
    kind: str,
    recipe: Recipe,
    search: Mapping[str, Choices],
    sizes: Sizes | None = None,
    role: Role | None = None,
) -> Callable[[AnyFactory], AnyFactory]:
    """Makes a factory known, by its name, to `train`, `tune` and the command.

    Args:
        kind: The name of the kind that its models take.
        recipe: How to train them.
        search: What `tune` tries, by the factory's arguments, beside batch size and dropout.
            It must have the `learning_rate`.
        sizes: Takes the arguments that size the input from some of the examples and the sizes
            that the user gave. Without it, the factory's defaults hold.
        role: Its part in `model="auto"`.
    """

    def register(factory: AnyFactory) -> AnyFactory:
        name = factory.__name__
        FAMILIES[name] = Family(name, factory, kind, recipe, search, sizes, role or Role())
        return factory

    return register


def family_named(name: str) -> Family:
    """The family of this name."""
    if name not in FAMILIES:
        raise InputError(f'There is no model "{name}". Choose from: {", ".join(FAMILIES)}.')
    return FAMILIES[name]


def family_of_factory(factory: Factory) -> Family | None:
    """The family that a factory, or a `functools.partial` of it, builds. None for a user's own."""
    while isinstance(factory, functools.partial):
        factory = factory.func
    return next((family for family in FAMILIES.values() if family.build is factory), None)
