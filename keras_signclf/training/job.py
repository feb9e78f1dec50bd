"""The data of one training job, decoded once, and the models built for it."""

from dataclasses import dataclass, field, replace
from typing import Any

import keras

from ..core.errors import InputError
from ..core.example import Example, classes_of
from ..kinds.inputs import check_range
from ..models.assembly import compile_for_labels, names_of
from ..models.head import with_new_head
from ..runtimes.loading import resolve
from ..sources.decoding import Decoded, decode
from ..sources.finding import check_labels
from .features import Features
from .learner import Learner
from .recipes import RECIPES, Recipe, factory, recipe_of
from .sizing import input_options


@dataclass(frozen=True)
class Candidate:
    """An untrained model with its features. `options` are the arguments of its factory."""

    model: keras.Model
    recipe: Recipe
    features: Features
    options: dict[str, Any]

    def learner(self, seed: int, batch_size: int | None = None, **settings: Any) -> Learner:
        """A learner for this model or, given any of its factory's `settings`, for a variant."""
        model = self.model
        keras.utils.set_random_seed(seed)
        if settings and self.recipe.is_frozen:
            model = with_new_head(model, **settings)
        elif settings:
            model = factory(model.name)(**self.options, **settings)
        recipe = replace(self.recipe, batch_size=batch_size or self.recipe.batch_size)
        return Learner(model, recipe, self.features, seed)


@dataclass
class Job:
    """Builds candidates on `examples`, and decodes those when the first one needs them.

    Attributes:
        where: What messages call the data.
        sizes: The user's `sampling_rate`, `duration` and `image_size`, each of which may be None.
    """

    examples: list[Example]
    where: str
    sizes: dict[str, Any]
    epochs: int | None
    batch_size: int | None
    skip_bad: bool
    seed: int
    _data: Decoded | None = None
    _candidates: dict[Any, Candidate] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.sizes = {name: value for name, value in self.sizes.items() if value is not None}
        self.class_names = classes_of(self.examples)
        if len(self.class_names) < 2:
            raise InputError(
                f'{self.where} has only the class "{self.class_names[0]}". Add at least one '
                "more, such as a folder of background sounds or other signs."
            )
        check_range("seed", self.seed, 0, 2**31 - 1)
        for name in ("epochs", "batch_size"):
            if getattr(self, name) is not None:
                check_range(name, getattr(self, name), 1, 100_000)

    def candidate(self, model: str | keras.Model) -> Candidate:
        """The candidate for a factory's name, or for the user's own model."""
        if model not in self._candidates:
            keras.utils.set_random_seed(self.seed)
            built, options = self._build(model) if isinstance(model, str) else self._adopt(model)
            recipe = recipe_of(built)
            recipe = replace(recipe, batch_size=self.batch_size or recipe.batch_size)
            features = Features(built, self._decoded_for(built), recipe.xla)
            self._candidates[model] = Candidate(built, recipe, features, options)
        return self._candidates[model]

    def _build(self, name: str) -> tuple[keras.Model, dict[str, Any]]:
        build = factory(name)
        self._check_kind(RECIPES[name].kind, name)
        sizes = input_options(RECIPES[name], self.examples, self.sizes)
        options = {"classes": self.class_names, **sizes}
        return build(**options), options

    def _adopt(self, model: keras.Model) -> tuple[keras.Model, dict[str, Any]]:
        model, description = resolve(model)
        self._check_kind(description.input.kind, model.name)
        if any(getattr(description.input, name, None) != v for name, v in self.sizes.items()):
            raise InputError("A built model has its own input size. Give sizes to its factory.")
        if description.class_names == names_of(len(self.class_names)):  # Built from a count.
            model.layers[-1].description = replace(description, class_names=self.class_names)
        else:
            check_labels(self.examples, description.class_names, self.where)
        # An optimizer that has run is tied to the weights that were learning then.
        optimizer = getattr(model, "optimizer", None) or keras.optimizers.Adam()
        return compile_for_labels(model, type(optimizer).from_config(optimizer.get_config())), {}

    def _check_kind(self, kind: str, name: str) -> None:
        if (found := self.examples[0].kind) != kind:
            fitting = ", ".join(other for other, recipe in RECIPES.items() if recipe.kind == found)
            raise InputError(
                f"{self.where} holds {found}s, but {name} takes {kind}s. Choose from: {fitting}."
            )

    def _decoded_for(self, model: keras.Model) -> Decoded:
        spec = model.layers[-1].description.input
        if self._data is None:
            self._data = decode(self.examples, spec, self.skip_bad)
            self.examples = self._data.examples
            if lost := set(self.class_names) - set(classes_of(self.examples)):
                raise InputError(f'No file of the class "{min(lost)}" is readable. Fix or drop it.')
        return self._data.for_input(spec)
