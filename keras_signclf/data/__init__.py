"""`tf.data` builders, for any Keras model."""

from .builders import audio_dataset, image_dataset

__all__ = ["audio_dataset", "image_dataset"]
