"""What `export` wrote."""

from dataclasses import asdict, dataclass
from typing import Any

from .blocks import Block
from .result import Result


@dataclass(frozen=True, repr=False)
class Export(Result):
    """A checked file.

    Attributes:
        path: Where it is.
        num_bytes: Its size.
        difference: The largest gap to Keras's outputs on the probes.
        accuracy: Of the file on `data`, if any was given.
        keras_accuracy: Of the Keras model on the same data.
    """

    path: str
    num_bytes: int
    difference: float
    accuracy: float | None = None
    keras_accuracy: float | None = None

    def blocks(self) -> list[Block]:
        text = (
            f"Wrote {self.path} ({self.num_bytes / 1e6:.1f} MB). "
            f"Its outputs are within {self.difference:.1g} of Keras's."
        )
        if self.accuracy is None:
            return [text]
        return [text, f"Accuracy {self.accuracy:.1%}, and {self.keras_accuracy:.1%} in Keras."]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
