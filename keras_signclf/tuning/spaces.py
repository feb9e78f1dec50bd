"""A family's search space in KerasTuner's terms. Every default is the one that `train` uses."""

import inspect
from collections.abc import Collection
from typing import Any

from keras_tuner import HyperParameters

from ..models.family import (
    Choices,
    Factory,
    Family,
    Range,
    Recipe,
    family_named,
    family_of_factory,
)

_BATCH_SIZES = [16, 32, 64, 128]
_DROPOUTS = Range(0.0, 0.5, "linear")
_ADAMS_RATE, _RATE_RANGE = 1e-3, 10  # For a user's factory: its default, and the factor each way.


def search_space(model: str | Factory) -> HyperParameters:
    """The hyperparameters that `tune` and `HyperModel` search for a factory.

    Args:
        model: A factory of `keras_signclf.models` or its name, or your own factory. For your own,
            the space has the learning rate, the batch size and, if it takes that, `dropout`.

    Returns:
        KerasTuner's `HyperParameters`, whose `values` are the defaults.

    Raises:
        InputError: If there is no factory of that name.

    Examples:
        >>> sorted(ksc.tuning.search_space("sign_mlp").values)
        ['batch_size', 'dropout', 'hidden_units_1', 'hidden_units_2', 'learning_rate']
    """
    hp = HyperParameters()
    declare_settings(family_for(model), hp)
    return hp


def family_for(model: str | Factory) -> Family:
    """A name's or a factory's family. A user's own factory gets one of its own."""
    if isinstance(model, str):
        return family_named(model)
    if family := family_of_factory(model):
        return family
    rate = _defaults(model).get("learning_rate", _ADAMS_RATE)
    search = {"learning_rate": Range(rate / _RATE_RANGE, rate * _RATE_RANGE)}
    return Family(getattr(model, "__name__", "model"), model, "", Recipe(), search)


def declare_settings(
    family: Family, hp: HyperParameters, fixed: Collection[str] = ()
) -> dict[str, Any]:
    """Declares all but the `fixed` names in `hp`, and returns their values.

    They are `batch_size` and arguments of the factory. A name that `hp` holds already keeps its
    range or value, as is usual in KerasTuner.
    """
    defaults = {"learning_rate": _ADAMS_RATE, "batch_size": family.recipe.batch_size}
    defaults |= _defaults(family.build)
    searched = {"learning_rate": family.search["learning_rate"], "batch_size": _BATCH_SIZES}
    searched |= {"dropout": _DROPOUTS, **family.search}
    return {
        name: _declare(hp, name, choices, defaults[name])
        for name, choices in searched.items()
        if name in defaults and name not in fixed
    }


def _declare(hp: HyperParameters, name: str, choices: Choices, default: Any) -> Any:
    if isinstance(choices, Range):
        high = max(choices.high, default)
        return hp.Float(name, choices.low, high, sampling=choices.sampling, default=default)
    if isinstance(choices, tuple):
        entries = enumerate(zip(choices, default, strict=True), 1)
        return tuple(_declare(hp, f"{name}_{number}", *entry) for number, entry in entries)
    if isinstance(default, bool):
        return hp.Boolean(name, default=default)
    return hp.Choice(name, sorted({*choices, default}), default=default)


def _defaults(factory: Factory) -> dict[str, Any]:
    parameters = inspect.signature(factory).parameters.values()
    defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
    if any(each.name == "dropout" for each in parameters):
        defaults.setdefault("dropout", 0.0)
    return defaults
