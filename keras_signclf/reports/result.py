"""One description of a result, shown alike in a terminal, a notebook and a page."""

import io
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rich import box, table
from rich.console import Console

from ..core.writing import PathLike


@dataclass(frozen=True)
class Table:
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


class Result(ABC):
    """Prints as text, displays in a notebook, turns into a dict and saves as a page."""

    @abstractmethod
    def blocks(self) -> list[Block]:
        """What to show, the headline first."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Plain values that `json.dumps` accepts."""

    def save_report(self, path: PathLike) -> None:
        """Writes one self-contained HTML page."""
        from .pages import save_page

        save_page(self, path)

    def __repr__(self) -> str:
        text = io.StringIO()
        console = Console(file=text, width=4000, markup=False, emoji=False, color_system=None)
        for block in self.blocks():
            if isinstance(block, Table):
                console.print(f"\n{block.title}", _grid(block), sep="")
            elif isinstance(block, Finding):
                console.print(f"\n* {block.message}", *block.examples, sep="\n    ")
                console.print(f"  {block.advice}")
            else:
                console.print(block)
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

    def _repr_html_(self) -> str:
        return render("blocks.html", blocks=self.blocks())


def render(template: str, **values: Any) -> str:
    """Fills a template, escaping every value."""
    import jinja2

    loader = jinja2.PackageLoader("keras_signclf.reports")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    return environment.get_template(template).render(**values)


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _grid(block: Table) -> table.Table:
    grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for position, name in enumerate(block.header):
        grid.add_column(name, justify="right" if position else "left")
    for row in block.rows:
        grid.add_row(*map(str, row))
    return grid
