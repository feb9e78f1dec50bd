"""How each family of models is trained."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import keras

from .. import models
from ..core.errors import InputError
from ..data.augmentation import Augment, move_in_time, vary_levels, vary_pictures, vary_samples
from ..kinds.registry import Kind


@dataclass(frozen=True)
class Recipe:
    """The settings that a model's factory does not hold.

    Attributes:
        num_steps: About how many updates the model needs. It decides the number of epochs.
        epoch_range: The fewest and the most epochs that `num_steps` may lead to.
        augment: Varies a batch of what the frozen part gives, or of raw inputs if there is none.
        is_frozen: Whether only a linear head learns, which takes a fraction of a second.
        xla: Whether XLA makes the part that takes the most time faster.
        max_sampling_rate: The highest rate to take from the files. None keeps the factory's.
        image_sizes: The range of sizes to take from the files. None keeps the factory's.
    """

    kind: Kind
    num_steps: int = 1000
    epoch_range: tuple[int, int] = (5, 100)
    batch_size: int = 32
    augment: Augment | None = None
    mixup: float = 0.0
    label_smoothing: float = 0.1
    is_frozen: bool = False
    xla: bool = False
    max_sampling_rate: int | None = None
    image_sizes: tuple[int, int] | None = None

    def epochs_for(self, num_examples: int) -> int:
        low, high = self.epoch_range
        steps_per_epoch = max(1, num_examples // self.batch_size)
        return min(max(math.ceil(self.num_steps / steps_per_epoch), low), high)


_SOUNDS = Recipe("sound", augment=vary_samples)
_PICTURES = Recipe("picture", augment=vary_pictures)
# Heavy smoothing brings a linear head close to least squares, which suits many features and few
# examples. Calibration undoes its effect on confidence.
_HEAD = Recipe("picture", 250, (3, 60), batch_size=64, label_smoothing=0.4, is_frozen=True)
_SIGNS = replace(_PICTURES, label_smoothing=0.0)

RECIPES = {
    "audio_cnn": replace(_SOUNDS, num_steps=400, epoch_range=(3, 30), augment=move_in_time),
    "audio_resnet": replace(_SOUNDS, augment=vary_levels, mixup=0.2, max_sampling_rate=48000),
    "audio_pretrained": replace(_HEAD, kind="sound", xla=True, max_sampling_rate=16000),
    "audio_combined": replace(_HEAD, kind="sound", max_sampling_rate=16000),
    "sign_mlp": replace(_SIGNS, num_steps=5000, epoch_range=(5, 200)),
    "sign_cnn": replace(_SIGNS, num_steps=1400, batch_size=64),
    "image_resnet": replace(_PICTURES, num_steps=1200, image_sizes=(32, 64)),
    "image_pretrained": _HEAD,
    "image_finetuned": replace(_PICTURES, num_steps=250, epoch_range=(2, 40)),
    "hand_pretrained": _HEAD,
}


def factory(name: str) -> Callable[..., keras.Model]:
    if name not in RECIPES:
        raise InputError(f'There is no model "{name}". Choose from: {", ".join(RECIPES)}.')
    return getattr(models, name)


def recipe_of(model: keras.Model) -> Recipe:
    """A factory's recipe, or a general one for the user's own network."""
    takes_sounds = model.layers[-1].description.input.kind == "sound"
    return RECIPES.get(model.name, _SOUNDS if takes_sounds else _PICTURES)
