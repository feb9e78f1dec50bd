"""Turn a folder of short sounds or hand-sign photos into an accurate Keras model."""

import importlib
from typing import TYPE_CHECKING, Any

import wrapt

__version__ = "0.2.0"

# Names load on first use, so that `--help` and exported models never wait for TensorFlow.
_MODULES = ("data", "layers", "models", "plots", "tuning")
_HOMES = {
    "InputError": "core.errors",
    "class_names": "verbs.predict",
    "cross_validate": "verbs.cross_validate",
    "evaluate": "verbs.predict",
    "export": "verbs.export",
    "fetch": "sources.public",
    "inspect": "verbs.inspect",
    "iter_predict": "verbs.predict",
    "iter_scan": "verbs.scan",
    "load": "runtimes.loading",
    "predict": "verbs.predict",
    "scan": "verbs.scan",
    "synthetic_hands": "sources.synthetic",
    "synthetic_sounds": "sources.synthetic",
    "train": "verbs.train",
    "tune": "verbs.tune",
}
__all__ = [*_MODULES, *_HOMES]

if TYPE_CHECKING:
    from . import data as data
    from . import layers as layers
    from . import models as models
    from . import plots as plots
    from . import tuning as tuning
    from .core.errors import InputError as InputError
    from .runtimes.loading import load as load
    from .sources.public import fetch as fetch
    from .sources.synthetic import synthetic_hands as synthetic_hands
    from .sources.synthetic import synthetic_sounds as synthetic_sounds
    from .verbs.cross_validate import cross_validate as cross_validate
    from .verbs.export import export as export
    from .verbs.inspect import inspect as inspect
    from .verbs.predict import class_names as class_names
    from .verbs.predict import evaluate as evaluate
    from .verbs.predict import iter_predict as iter_predict
    from .verbs.predict import predict as predict
    from .verbs.scan import iter_scan as iter_scan
    from .verbs.scan import scan as scan
    from .verbs.train import train as train
    from .verbs.tune import tune as tune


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
