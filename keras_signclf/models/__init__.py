"""Model factories.

Each returns a Keras functional model, compiled for integer labels, that takes raw samples in -1..1
or raw pixels in 0..255 and returns probabilities. Importing a family's file registers it.
"""

from .families.audio_cnn import audio_cnn
from .families.audio_combined import audio_combined
from .families.audio_events import audio_events
from .families.audio_pretrained import audio_pretrained
from .families.audio_resnet import audio_resnet
from .families.hand_motion import hand_motion
from .families.hand_pretrained import hand_pretrained
from .families.image_finetuned import image_finetuned
from .families.image_pretrained import image_pretrained
from .families.image_resnet import image_resnet
from .families.sign_cnn import sign_cnn
from .families.sign_mlp import sign_mlp
from .own_network import classifier

__all__ = [
    "audio_cnn",
    "audio_combined",
    "audio_events",
    "audio_pretrained",
    "audio_resnet",
    "classifier",
    "hand_motion",
    "hand_pretrained",
    "image_finetuned",
    "image_pretrained",
    "image_resnet",
    "sign_cnn",
    "sign_mlp",
]
