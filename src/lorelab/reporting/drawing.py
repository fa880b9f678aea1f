"""The look that all figures share."""

from __future__ import annotations

from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lorelab.files import atomic

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, each with its own line and marker so that print in grey works too.
COLOURS = ("#000000", "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9")
LINES = ("-", "--", "-.", ":")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
PAGE_INCHES = 6.3

STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
}


def panels(titles: list[str], columns: int = 3) -> tuple[Figure, list[Axes]]:
    """Start a figure at the size at which it is printed: a page wide, or less for one panel."""
    # Planning imports the functions that draw, and must not wait for matplotlib.
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update(STYLE)
    columns = min(len(titles), columns)
    rows = -(-len(titles) // columns)
    width = PAGE_INCHES if columns > 1 else 4.2
    height = 0.7 + rows * {1: 2.5, 2: 2.3}.get(columns, 2.0)
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i, title=t) for i, t in enumerate(titles, 1)]


def styles(names: list[str]) -> dict[str, dict[str, Any]]:
    looks = zip(dict.fromkeys(names), cycle(COLOURS), cycle(LINES), cycle(MARKERS))
    return {name: {"color": c, "linestyle": line, "marker": m} for name, c, line, m in looks}


def finish(figure: Figure, x: str, y: str = "", legend_columns: int = 0) -> Figure:
    """Label the outer axes, and put one entry for each label above the panels."""
    for axes in figure.axes:
        if not axes.lines:
            axes.text(0.5, 0.5, "no run has finished", ha="center", transform=axes.transAxes)
            axes.set(xticks=[], yticks=[])
    figure.supxlabel(x, fontsize="medium")
    if y:
        figure.supylabel(y, fontsize="medium")
    if lines := {str(line.get_label()): line for axes in figure.axes for line in axes.lines}:
        fitting = int(figure.get_figwidth() / (0.5 + 0.06 * sum(map(len, lines)) / len(lines)))
        columns = legend_columns or max(1, min(len(lines), fitting))
        figure.legend(
            lines.values(), lines.keys(), loc="outside upper center", ncols=columns, handlelength=3
        )
    return figure


def save_figure(figure: Figure, path: Path) -> None:
    with atomic(path) as partial:
        figure.savefig(partial, format=path.suffix[1:])
