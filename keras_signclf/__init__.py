"""Turn a folder of short sounds or hand-sign photos into an accurate Keras model."""

import importlib
from typing import TYPE_CHECKING, Any

import wrapt

__version__ = "0.2.0"

# Names load on first use, so that `--help` and exported models never wait for TensorFlow.
_MODULES = ("data", "layers", "models", "plots", "tuning")
_HOMES = {
    "InputError": "errors",
    "class_names": "inference",
    "cross_validate": "training.cross_validation",
    "evaluate": "inference",
    "export": "exporting.verb",
    "fetch": "sources.public",
    "inspect": "inspecting",
    "iter_predict": "inference",
    "iter_scan": "scanning",
    "load": "loading",
    "predict": "inference",
    "scan": "scanning",
    "synthetic_hands": "sources.synthetic",
    "synthetic_sounds": "sources.synthetic",
    "train": "training.verb",
    "tune": "tuning.search",
}
__all__ = [*_MODULES, *_HOMES]

if TYPE_CHECKING:
    from . import data as data
    from . import layers as layers
    from . import models as models
    from . import plots as plots
    from . import tuning as tuning
    from .errors import InputError as InputError
    from .exporting.verb import export as export
    from .inference import class_names as class_names
    from .inference import evaluate as evaluate
    from .inference import iter_predict as iter_predict
    from .inference import predict as predict
    from .inspecting import inspect as inspect
    from .loading import load as load
    from .scanning import iter_scan as iter_scan
    from .scanning import scan as scan
    from .sources.public import fetch as fetch
    from .sources.synthetic import synthetic_hands as synthetic_hands
    from .sources.synthetic import synthetic_sounds as synthetic_sounds
    from .training.cross_validation import cross_validate as cross_validate
    from .training.verb import train as train
    from .tuning.search import tune as tune


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f".{name}", __name__)
    if name in _HOMES:
        return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)


# `keras.saving.load_model` needs the layers registered, whichever package is imported first.
wrapt.register_post_import_hook(lambda _: importlib.import_module(".layers", __name__), "keras")
