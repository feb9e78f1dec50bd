"""What is worth searching for each factory. Every default is the one that `train` uses."""

import inspect
from collections.abc import Callable
from typing import Any

import keras
from keras_tuner import HyperParameters

from ..training.recipes import RECIPES, factory

Factory = str | Callable[..., keras.Model]
Defaults = dict[str, Any]


def search_space(model: Factory) -> HyperParameters:
    """The space of a factory, given by itself or by name.

    >>> sorted(search_space("sign_mlp").values)
    ['batch_size', 'dropout', 'hidden_units_1', 'hidden_units_2', 'learning_rate']
    """
    hp = HyperParameters()
    settings(name_of(model), hp)
    return hp


def name_of(model: Factory) -> str:
    return factory(model if isinstance(model, str) else model.__name__).__name__


def settings(name: str, hp: HyperParameters) -> dict[str, Any]:
    """Declares the space in `hp`, and returns `batch_size` and the factory's arguments.

    A name that `hp` holds already keeps its range or value, as is usual in KerasTuner.
    """
    parameters = inspect.signature(factory(name)).parameters
    defaults = {key: parameter.default for key, parameter in parameters.items()}
    low, high, own_options = _SPACES[name]
    return {
        "learning_rate": hp.Float(
            "learning_rate", low, high, sampling="log", default=defaults["learning_rate"]
        ),
        "batch_size": hp.Choice("batch_size", [16, 32, 64, 128], default=RECIPES[name].batch_size),
        "dropout": hp.Float("dropout", 0.0, 0.5, default=defaults["dropout"]),
        **own_options(hp, defaults),
    }


def _each(hp: HyperParameters, defaults: Defaults, name: str, *choices: list[int]) -> Defaults:
    """One hyperparameter for each entry of an argument that is a tuple."""
    values = (
        hp.Choice(f"{name}_{number}", options, default=default)
        for number, (options, default) in enumerate(zip(choices, defaults[name], strict=True), 1)
    )
    return {name: tuple(values)}


def _audio_cnn(hp: HyperParameters, defaults: Defaults) -> Defaults:
    filters = _each(hp, defaults, "filters", [8, 16, 32], [16, 32], [16, 32, 64])
    return filters | _each(hp, defaults, "hidden_units", [64, 128, 384], [64, 192])


def _sign_mlp(hp: HyperParameters, defaults: Defaults) -> Defaults:
    return _each(hp, defaults, "hidden_units", [25, 64, 128], [12, 32, 64])


def _sign_cnn(hp: HyperParameters, defaults: Defaults) -> Defaults:
    return _each(hp, defaults, "filters", [8, 16, 32], [16, 32, 64, 128]) | {
        "third_block": hp.Boolean("third_block", default=defaults["third_block"]),
        "hidden_units": hp.Choice(
            "hidden_units", [0, 16, 64, 128], default=defaults["hidden_units"]
        ),
    }


def _weight_decay(hp: HyperParameters, defaults: Defaults) -> Defaults:
    default = defaults["weight_decay"]
    return {"weight_decay": hp.Float("weight_decay", 1e-4, 0.2, sampling="log", default=default)}


def _resnet(hp: HyperParameters, defaults: Defaults) -> Defaults:
    width = hp.Choice("width", [8, 16, 24], default=defaults["width"])
    return _weight_decay(hp, defaults) | {"width": width}


# The lowest and highest learning rate, and the model's own options.
_HEAD = (0.2, 8.0, _weight_decay)
_SPACES = {
    "audio_cnn": (1e-4, 3e-3, _audio_cnn),
    "sign_mlp": (3e-5, 2e-3, _sign_mlp),
    "sign_cnn": (1e-3, 2e-2, _sign_cnn),
    "audio_resnet": (5e-4, 2e-2, _resnet),
    "image_resnet": (5e-4, 2e-2, _resnet),
    "image_finetuned": (2e-4, 1e-2, _weight_decay),
    "audio_pretrained": _HEAD,
    "audio_combined": _HEAD,
    "image_pretrained": _HEAD,
    "hand_pretrained": _HEAD,
}
