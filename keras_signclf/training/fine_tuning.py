"""Training a pretrained model whose encoder the user has unfrozen.

The head is fitted first, on the encoder as it is. The gradients of an untrained head would ruin
the encoder, and so would the head's high learning rate.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import keras

from ..kinds import KINDS
from ..models.assembly import DEFAULT_OPTIMIZER, compile_for_labels, fresh_optimizer
from ..models.head import head_optimizer
from ..sources.splits import Split
from .calibration import fit_temperature
from .features import Features
from .fitting import Fit, fit_and_calibrate
from .learner import Learner
from .options import Options
from .out_of_fold import OutOfFold
from .unknowns import fit_unknowns

_LEARNING_RATE = 1e-5
_NUM_STEPS, _EPOCH_RANGE, _BATCH_SIZE = 100, (1, 10), 16


def fine_tune(
    learner: Learner, split: Split, options: Options, callbacks: Sequence[keras.callbacks.Callback]
) -> Fit:
    """Fits the head, then all that is trainable."""
    parts, data = learner.parts, learner.features.data
    optimizer = fresh_optimizer(parts.model)
    if optimizer.name == DEFAULT_OPTIMIZER:
        optimizer = keras.optimizers.Adam(_LEARNING_RATE, name=DEFAULT_OPTIMIZER)

    with _frozen(parts.backbone_layers()):
        compile_for_labels(parts.model, head_optimizer())
        head = replace(learner, features=Features(parts, data))
        learned = fit_and_calibrate(head, split, epochs=None).learned
    parts.answer.forget_unknowns()  # The features are about to change.

    recipe = replace(
        learner.recipe,
        num_steps=_NUM_STEPS,
        epoch_range=_EPOCH_RANGE,
        batch_size=options.batch_size or _BATCH_SIZE,
        augment=KINDS[data.input.kind].vary,
    )
    # Small batches would spoil the statistics that batch normalisation brings along.
    layers = parts.backbone_layers()
    with _frozen([each for each in layers if isinstance(each, keras.layers.BatchNormalization)]):
        compile_for_labels(parts.model, optimizer)
        whole = replace(learner, recipe=recipe)
        whole.features.compute()
        with warnings.catch_warnings():
            # A part that only says where to look, such as the palm detector, has no gradient.
            warnings.filterwarnings("ignore", "Gradients do not exist")
            history = whole.fit(
                learned,
                epochs=options.epochs,
                validation=split.validation,
                callbacks=callbacks,
                title="Fine-tuning",
            )
    judged = split.validation if len(split.validation) else learned
    scores = OutOfFold(judged, whole.logits(judged), whole.labels[judged])
    if len(split.validation):
        parts.describe(temperature=fit_temperature(scores.logits, scores.labels))
    fit_unknowns(whole, learned, scores)
    compile_for_labels(parts.model, fresh_optimizer(parts.model))
    return Fit(whole, learned, history)


@contextmanager
def _frozen(layers: list[keras.Layer]) -> Iterator[None]:
    """`layers` must list a network before the layers in it, whose flags its own overwrites."""
    flags = [layer.trainable for layer in layers]
    for layer in layers:
        layer.trainable = False
    try:
        yield
    finally:
        for layer, flag in zip(layers, flags, strict=True):
            layer.trainable = flag
