"""Turn a folder of sounds, or of photos or videos of signs, into an accurate Keras model."""

import importlib

import lazy_loader
import wrapt

__version__ = "0.6.1"

# Names load on first use, so that `--help` and exported models never wait for TensorFlow.
# `__init__.pyi` lists them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# `keras.saving.load_model` needs the layers registered, whichever package is imported first.
wrapt.register_post_import_hook(lambda _: importlib.import_module(".layers", __name__), "keras")
