"""An optimizer for one large dense layer. It is here to be registered with the layers."""

import math

import keras

from .backend import Tensor, is_fast, register

_MIN_SIZE = 1_000_000


@register
class Adam(keras.optimizers.Adam):
    """Keras's Adam, with the update of a large weight compiled into one pass over memory."""

    def update_step(self, gradient: Tensor, variable: Tensor, learning_rate: Tensor) -> None:
        def update(gradient: Tensor) -> None:
            keras.optimizers.Adam.update_step(self, gradient, variable, learning_rate)

        if math.prod(variable.shape) >= _MIN_SIZE and is_fast():
            import tensorflow as tf

            if tf.inside_function() and not tf.distribute.has_strategy():
                update = tf.function(update, jit_compile=True, autograph=False)
        update(gradient)
