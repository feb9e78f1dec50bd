"""What a result is made of: sentences, tables and findings."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    """Rows of cells under a header. The first column is text, and the others align right."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Finding:
    """Something wrong with the data, what to do about it, and the files that show it."""

    kind: str
    message: str
    advice: str
    examples: Sequence[str] = ()


Block = str | Table | Finding


def percent(share: float | None) -> str:
    """Such as "97.5%", or a dash for None."""
    return "-" if share is None else f"{share:.1%}"
