"""One description of a result, shown alike in a terminal, a notebook and a page."""

import io
from abc import ABC, abstractmethod
from typing import Any

from rich import box, table
from rich.console import Console

from ..core.writing import PathLike, check_output
from .blocks import Block, Finding, Table
from .pages import Page, render, write_page

MAX_ROWS_PRINTED = 50


class Result(ABC):
    """Prints as text, displays in a notebook, turns into a dict and saves as a page."""

    @abstractmethod
    def blocks(self) -> list[Block]:
        """What to show, the headline first."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Plain values that `json.dumps` accepts."""

    def page(self) -> Page:
        """What a report shows."""
        return Page(type(self).__name__, self.blocks())

    def save_report(self, path: PathLike) -> None:
        """Writes one self-contained HTML page.

        Args:
            path: Where to write it. It must end in `.html`.

        Raises:
            InputError: If it cannot be written there.
        """
        check_output(path, ".html")
        write_page(self.page(), path)

    def __repr__(self) -> str:
        text = io.StringIO()
        console = Console(
            file=text, width=4000, markup=False, emoji=False, color_system=None, force_jupyter=False
        )
        for block in self.blocks():
            if isinstance(block, Table):
                console.print(f"\n{block.title}", _grid(block), *_omitted(block.rows), sep="")
            elif isinstance(block, Finding):
                examples = [*block.examples[:MAX_ROWS_PRINTED], *_omitted(block.examples)]
                console.print(f"\n* {block.message}", *examples, sep="\n    ")
                console.print(f"  {block.advice}")
            else:
                console.print(block)
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

    def _repr_html_(self) -> str:
        return render("blocks.html", blocks=self.blocks())


def _omitted(rows: Any) -> list[str]:
    count = len(rows) - MAX_ROWS_PRINTED
    return [f"... and {count} more, which --json lists."] if count > 0 else []


def _grid(block: Table) -> table.Table:
    grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for position, name in enumerate(block.header):
        grid.add_column(name, justify="right" if position else "left")
    for row in block.rows[:MAX_ROWS_PRINTED]:
        grid.add_row(*map(str, row))
    return grid
