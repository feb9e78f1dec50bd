"""Standardising the features of a linear head."""

from typing import Any

from keras import ops

from .backend import Float32Layer, Shape, Tensor, register


@register
class Standardize(Float32Layer):
    """Gives each feature of (batch, features) the mean 0 and the deviation `gamma`.

    Training and inference use the same statistics: those of all examples seen in training, up to
    `ENOUGH_EXAMPLES`. Batch normalisation would use each batch's own in training, and its moving
    averages need hundreds of steps to reach them. The weights have that layer's names.
    """

    ENOUGH_EXAMPLES = 10_000

    def __init__(self, epsilon: float = 1e-4, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.epsilon = epsilon

    def build(self, input_shape: Shape) -> None:
        def statistic(name: str, shape: Shape, start: str) -> Tensor:
            return self.add_weight(
                shape=shape, initializer=start, trainable=False, aggregation="mean", name=name
            )

        self.gamma = statistic("gamma", input_shape[1:], "ones")
        self.moving_mean = statistic("moving_mean", input_shape[1:], "zeros")
        self.moving_variance = statistic("moving_variance", input_shape[1:], "ones")
        self.num_examples = statistic("num_examples", (), "zeros")

    def call(self, features: Tensor, training: bool = False) -> Tensor:
        mean, variance = self.moving_mean, self.moving_variance
        if training and self.trainable:
            mean, variance = self._update(ops.stop_gradient(features))
        return (features - mean) * (self.gamma * ops.rsqrt(variance + self.epsilon))

    def _update(self, features: Tensor) -> tuple[Tensor, Tensor]:
        is_learning = ops.cast(ops.less(self.num_examples, self.ENOUGH_EXAMPLES), "float32")
        num_new = ops.cast(ops.shape(features)[0], "float32") * is_learning
        share = num_new / ops.maximum(self.num_examples + num_new, 1)
        shift = ops.mean(features, axis=0) - self.moving_mean
        mean = self.moving_mean + share * shift
        within = (1 - share) * self.moving_variance + share * ops.var(features, axis=0)
        variance = within + share * (1 - share) * ops.square(shift)
        self.moving_mean.assign(mean)
        self.moving_variance.assign(variance)
        self.num_examples.assign(self.num_examples + num_new)
        return mean, variance

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "epsilon": self.epsilon}
