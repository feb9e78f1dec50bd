"""Matplotlib figures in one style, made without pyplot, which keeps them in memory."""

import functools
import io
from collections.abc import Callable
from typing import Any, ParamSpec

import matplotlib as mpl
from matplotlib.figure import Figure

Arguments = ParamSpec("Arguments")
MAX_CLASSES_DRAWN = 30
_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}


class _NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """An empty figure of this size in inches, which a notebook can show."""
    return _NotebookFigure((width, height), layout="constrained")


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Applies the style, in which a `$` in a class's name stays text, while `draw` runs."""

    @functools.wraps(draw)
    def draw_in_style(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        with mpl.rc_context(_STYLE):
            return draw(*arguments, **options)

    return draw_in_style
