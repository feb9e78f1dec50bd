"""Self-contained HTML pages."""

import base64
import io
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any

from ..core.example import Example
from ..core.outcome import Outcome
from ..core.writing import PathLike, write_text
from ..kinds import KINDS
from .blocks import Block

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_CARDS = 24
_MAX_GALLERY_BYTES = 1_200_000
_DOTS_PER_INCH, _CSS_PIXELS_PER_INCH = 130, 95


@dataclass(frozen=True)
class Card:
    """A file to see or hear. `picture` and the values of `clips` are data URLs."""

    title: str
    name: str
    picture: str | None
    clips: dict[str, str]


@dataclass
class Page:
    """A report's content. Galleries and figures are held by their titles."""

    title: str
    blocks: Sequence[Block]
    galleries: dict[str, list[Card]] = field(default_factory=dict)
    figures: dict[str, "Figure"] = field(default_factory=dict)


def cards_for(
    titled: Iterable[tuple[Example, str]],
    sampling_rate: int | None,
    outcomes: Mapping[Example, Outcome] | None = None,
) -> list[Card]:
    """A card for each of the first examples, as many as a gallery has room for.

    It shows the hands that were judged, if there are `outcomes`.
    """
    cards, size = [], 0
    for example, title in islice(titled, _MAX_CARDS):
        kind = KINDS[example.kind]
        hands = kind.hands(example.source, outcomes[example].sightings) if outcomes else []
        preview = kind.preview(example.source, sampling_rate, hands)
        picture = _data_url("image/jpeg", preview.picture) if preview.picture else None
        clips = {caption: _data_url("audio/mpeg", mp3) for caption, mp3 in preview.clips.items()}
        cards.append(Card(title, example.short_name, picture, clips))
        size += sum(map(len, [picture or "", *clips.values()]))
        if size > _MAX_GALLERY_BYTES:
            break
    return cards


def write_page(page: Page, path: PathLike) -> None:
    """Writes the page as one file."""
    figures = {title: _embedded(figure) for title, figure in page.figures.items()}
    write_text(path, render("page.html", page=page, figures=figures, blocks=page.blocks))


def render(template: str, **values: Any) -> str:
    """Fills a template, escaping every value."""
    import jinja2

    loader = jinja2.PackageLoader("keras_signclf.reports")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    return environment.get_template(template).render(**values)


def _embedded(figure: "Figure") -> tuple[str, int]:
    """The picture, and its width in CSS pixels."""
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The tables show such names.
        figure.savefig(file, format="webp", dpi=_DOTS_PER_INCH, pil_kwargs={"quality": 80})
    width = round(_CSS_PIXELS_PER_INCH * figure.get_figwidth())
    return _data_url("image/webp", file.getvalue()), width


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
