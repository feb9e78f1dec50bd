"""Looking at a part of many items."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar, cast

import numpy as np

Items = TypeVar("Items", bound=Sequence[Any] | np.ndarray)


def evenly_spaced(items: Items, at_most: int) -> Items:
    """Every n-th item, with the smallest n that leaves `at_most` of them."""
    step = max(1, math.ceil(len(items) / at_most))
    return cast(Items, items[::step])
