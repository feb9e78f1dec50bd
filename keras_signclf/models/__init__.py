"""Model factories.

Each returns a plain `keras.Model`, compiled for integer labels, that takes raw samples in -1..1
or raw pixels in 0..255 and returns probabilities. `classes` is a count or a list of names.
"""

from .assembly import classifier
from .hands import hand_pretrained
from .imagenet import image_finetuned, image_pretrained
from .reference import audio_cnn, sign_cnn, sign_mlp
from .resnets import audio_resnet, image_resnet
from .sounds import audio_combined, audio_pretrained

__all__ = [
    "audio_cnn",
    "audio_combined",
    "audio_pretrained",
    "audio_resnet",
    "classifier",
    "hand_pretrained",
    "image_finetuned",
    "image_pretrained",
    "image_resnet",
    "sign_cnn",
    "sign_mlp",
]
