"""The arguments that `train`, `tune` and `cross_validate` share."""

from dataclasses import dataclass
from typing import Any

from ..core.errors import check_range
from ..kinds.picture.input import ImageSize
from ..sources.finding import Groups

_MAX_COUNT = 100_000


@dataclass(frozen=True)
class Options:
    """The user's choices. `train` describes each."""

    epochs: int | None = None
    batch_size: int | None = None
    sampling_rate: int | None = None
    duration: float | None = None
    image_size: ImageSize | None = None
    labels: str | None = None
    groups: Groups = None
    skip_bad: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        check_range("seed", self.seed, 0, 2**31 - 1)
        for name, count in (("epochs", self.epochs), ("batch_size", self.batch_size)):
            if count is not None:
                check_range(name, count, 1, _MAX_COUNT)

    @property
    def sizes(self) -> dict[str, Any]:
        """Those of the choices that size the model's input, if they were made."""
        sizes = {
            "sampling_rate": self.sampling_rate,
            "duration": self.duration,
            "image_size": self.image_size,
        }
        return {name: value for name, value in sizes.items() if value is not None}
