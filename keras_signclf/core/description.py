"""What a model says about itself. Every verb asks this in place of taking arguments."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ..kinds.inputs import AudioInput, ImageInput, ModelInput
from .errors import InputError

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Description:
    """The JSON that a model's last layer, and every exported file, carries.

    Attributes:
        class_names: One for each output, in order.
        input: How a file becomes the model's input.
        temperature: Divides the logits, so that confidence matches accuracy.
        abstains: Whether silence, or a photo with no hand, gets no answer. False when a
            class consists of such files.
        steady_sounds: For each class that sounds like steady noise, the `spectrum` of that
            noise and its `tolerance`, in decibels. `scan` drops all other steady noise.
    """

    class_names: tuple[str, ...]
    input: ModelInput
    temperature: float = 1.0
    abstains: bool = True
    steady_sounds: dict[str, dict[str, Any]] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {
            "format_version": FORMAT_VERSION,
            "class_names": list(self.class_names),
            "input": {"kind": self.input.kind, **asdict(self.input)},
        }

    @classmethod
    def from_dict(cls, config: dict[str, Any]) -> "Description":
        fields = dict(config)
        check_version(fields.pop("format_version"), FORMAT_VERSION)
        options = dict(fields.pop("input"))
        input_type = AudioInput if options.pop("kind") == AudioInput.kind else ImageInput
        return cls(tuple(fields.pop("class_names")), input_type(**options), **fields)


def check_version(found: int, newest: int) -> None:
    if found > newest:
        raise InputError(
            f"It is in format {found}, and this keras_signclf reads up to format {newest}. "
            "Upgrade keras_signclf."
        )
