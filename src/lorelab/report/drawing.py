"""The look that all figures share."""

from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, each with its own line and marker so that print in grey works too.
COLOURS = ("#000000", "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9")
LINES = ("-", "--", "-.", ":")
MARKERS = ("o", "s", "^", "D", "v")

matplotlib.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 10,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "grid.color": "#e6e6e6",
        "legend.frameon": False,
        "lines.linewidth": 1.3,
        "lines.markersize": 3.5,
        "pdf.fonttype": 42,
        "savefig.dpi": 200,
    }
)


def panels(titles: list[str], columns: int = 3) -> tuple[Figure, list[Axes]]:
    columns = min(len(titles), columns)
    rows = -(-len(titles) // columns)
    figure = Figure(figsize=(2.2 + 3.4 * columns, 3.1 * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i, title=t) for i, t in enumerate(titles, 1)]


def styles(names: list[str]) -> dict[str, dict[str, Any]]:
    looks = zip(dict.fromkeys(names), cycle(COLOURS), cycle(LINES), cycle(MARKERS))
    return {name: {"color": c, "linestyle": line, "marker": m} for name, c, line, m in looks}


def legend(figure: Figure) -> None:
    """One entry for each label, beside the panels."""
    lines = {str(line.get_label()): line for axes in figure.axes for line in axes.lines}
    figure.legend(lines.values(), lines.keys(), loc="outside right center", handlelength=3)
