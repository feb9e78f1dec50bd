"""Tiny families that stand in for the pretrained ones, each as a user would write it in one file.

Their pictures are 8 by 8. A class shows in the red channel, in the green one, or in neither.
"""

import keras
import numpy as np
import tensorflow as tf

from keras_signclf.core.errors import DownloadError
from keras_signclf.kinds.picture.input import ImageInput
from keras_signclf.models.assembly import assemble, output_layer
from keras_signclf.models.family import Range, Recipe, Role, register_family
from keras_signclf.models.head import HEAD_RECIPE, HEAD_SEARCH, block_scales, with_head
from keras_signclf.models.parts import FROZEN

RED, GREEN, BLUE = range(3)
calls = []
"""The size of each batch that an encoder has seen."""
offline = set()
"""The families whose weights cannot be had."""


class Channels(keras.layers.Layer):
    def __init__(self, channels):
        super().__init__(dtype="float32")
        self.channels = channels

    def call(self, pixels):
        tf.numpy_function(lambda size: calls.append(int(size)), [tf.shape(pixels)[0]], [])
        return tf.reshape(tf.gather(pixels, self.channels, axis=3), (-1, 64 * len(self.channels)))

    def compute_output_shape(self, shape):
        return (shape[0], 64 * len(self.channels))


def data(count, channel=RED, noise=40, seed=0):
    """Two classes, one of which is brighter in the top half of `channel`."""
    random, labels = np.random.default_rng(seed), np.arange(count) % 2
    pixels = random.integers(1, 1 + noise, size=(count, 8, 8, 3))
    pixels[labels == 1, :4, :, channel] += 25
    return pixels, labels


def linear_family(name, channels, role):
    def factory(classes=6, *, image_size=8, dropout=0.0, learning_rate=2.0, weight_decay=1e-3):
        if name in offline:
            raise DownloadError("There is no network.")
        spec = ImageInput.sized(image_size, needs_hand=role.looks_for is not None)
        pixels = keras.Input(spec.shape)
        backbone = keras.Model(pixels, Channels(channels)(pixels), name=FROZEN)
        scales = block_scales(classes, (64 * len(channels), 0.3))
        options = {"dropout": dropout, "learning_rate": learning_rate, "weight_decay": weight_decay}
        return with_head(
            backbone, classes, spec, name, scales, can_find_nothing=spec.needs_hand, **options
        )

    factory.__name__ = name
    register_family(kind="picture", recipe=HEAD_RECIPE, search=HEAD_SEARCH, role=role)(factory)


def register():
    linear_family("toy_hands", [RED], Role(preference=1, looks_for="a hand"))
    linear_family("toy_linear", [RED], Role(preference=2))
    linear_family("toy_green", [GREEN], Role(preference=2))
    linear_family("toy_both", [RED, GREEN], Role(joins=("toy_linear", "toy_green")))

    @register_family(
        kind="picture",
        recipe=Recipe(num_steps=60, batch_size=16),
        search={"learning_rate": Range(1e-3, 1e-1)},
        role=Role(preference=3, rival_below=0.9),
    )
    def toy_network(classes=6, *, image_size=8, dropout=0.0, learning_rate=0.02):
        spec = ImageInput.sized(image_size)
        pixels = keras.Input(spec.shape)
        x = keras.layers.Flatten()(keras.layers.Rescaling(1 / 40, -0.6)(pixels))
        optimizer = keras.optimizers.Adam(learning_rate)
        return assemble(
            pixels, output_layer(x, classes, dropout), classes, spec, optimizer, "toy_network"
        )
