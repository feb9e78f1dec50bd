"""Opening a file that a newer Keras wrote.

Each Keras adds arguments to its layers and writes them even when they are unused. An older one,
such as Python 3.10 or Colab has, then fails on them.
"""

import inspect
from typing import Any

import keras

_NAMESPACES = {"keras.layers": keras.layers, "keras.initializers": keras.initializers}


def is_newer(version: str) -> bool:
    """Whether this version of Keras came after the installed one."""

    def major_and_minor(text: str) -> list[int]:
        return [int(number) for number in text.split(".")[:2]]

    return major_and_minor(version) > major_and_minor(keras.version())


def without_unused_arguments(config: Any) -> Any:
    """A saved configuration without the unknown arguments that are switched off."""
    if isinstance(config, list):
        return [without_unused_arguments(item) for item in config]
    if not isinstance(config, dict):
        return config
    config = {key: without_unused_arguments(value) for key, value in config.items()}
    namespace = _NAMESPACES.get(str(config.get("module")))
    if cls := getattr(namespace, str(config.get("class_name")), None):
        arguments, known = config["config"], _argument_names(cls)
        unused = tuple(name for name, value in arguments.items() if name not in known and not value)
        # A switch such as `renorm` takes its settings, such as `renorm_momentum`, with it.
        config["config"] = {
            name: value
            for name, value in arguments.items()
            if name in known or not name.startswith(unused)
        }
    return config


def _argument_names(cls: type) -> set[str]:
    return {name for base in cls.__mro__ for name in inspect.signature(base.__init__).parameters}  # type: ignore[misc]
