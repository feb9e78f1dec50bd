"""Finding the signs that are made in a video, with a model of videos."""

from collections.abc import Iterable, Iterator, Sequence

from .looks import Look, Sign


def made_signs(
    looks: Iterable[Look], threshold: float, longest: Sequence[float], is_live: bool
) -> Iterator[Sign]:
    """One sign for each movement that is a class. Live, it comes as soon as that has ended.

    A signer may pause within a sign. So movements of one class are one sign, if together they
    take no more than that class's `longest` seconds.
    """
    sign = None
    for look in looks:
        label, confidence = look.label, look.outcome.confidence
        if label is None or confidence < threshold:
            continue
        if sign and sign.label == label and look.end - sign.start <= longest[label]:
            frames, confidence = [*sign.frames, *look.frames], max(sign.confidence, confidence)
            sign = Sign(sign.start, look.end, label, confidence, frames)
            continue
        if sign and not is_live:
            yield sign
        sign = Sign(look.start, look.end, label, confidence, look.frames)
        if is_live:
            yield sign
    if sign and not is_live:
        yield sign
