"""`tf.data` builders, for any Keras model."""

from .builders import audio_dataset, image_dataset, video_dataset

__all__ = ["audio_dataset", "image_dataset", "video_dataset"]
