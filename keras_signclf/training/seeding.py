"""Building a model with a seed, without disturbing the program around it."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.RLock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Gives the layers that are made within the block the same seeds every time.

    Keras draws a layer's seed from Python's `random` when the layer is made, and never again.
    So `random` is borrowed by one thread at a time, and handed back as it was.
    """
    with _lock:
        state = random.getstate()
        random.seed(seed)
        try:
            yield
        finally:
            random.setstate(state)
