"""Finding the signs that are held in a video, with a model of photos."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from .looks import Look, Sign

_JUDGED_SECONDS, _MIN_HOLD_SECONDS = 0.45, 0.25
_SHARE_TO_GO_ON = 0.4  # Of the threshold. A doubtful moment does not end a sign.


@dataclass
class _Held:
    sign: Sign
    is_given: bool = False


def held_signs(looks: Iterable[Look], threshold: float, is_live: bool) -> Iterator[Sign]:
    """One sign for each stretch in which a class prevails. Live, it comes as soon as it does."""
    recent: deque[Look] = deque()
    held, free_from = None, 0.0
    for look in looks:
        recent.append(look)
        while look.start - recent[0].start > _JUDGED_SECONDS and len(recent) > 2:
            recent.popleft()
        support = np.mean([each.support for each in recent], axis=0)
        label = int(support.argmax())
        shown = [each for each in recent if each.label == label and each.start >= free_from]
        if held:
            sign, own = held.sign, support[held.sign.label]
            if look.label == sign.label:
                sign.end, sign.confidence = look.end, max(sign.confidence, float(own))
            if own > _SHARE_TO_GO_ON * threshold:
                continue
            if not held.is_given:
                yield sign
            held, free_from = None, sign.end
        has_lasted = bool(shown) and shown[-1].start - shown[0].start >= _MIN_HOLD_SECONDS
        if has_lasted and support[label] >= threshold:
            best = max(shown, key=lambda each: each.support[label])
            start = max(shown[0].start, free_from)
            held = _Held(Sign(start, shown[-1].end, label, float(support[label]), best.frames))
            if is_live:
                held.is_given = True
                yield held.sign
    if held and not held.is_given:
        yield held.sign
