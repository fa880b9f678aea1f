"""The look that all figures share."""

from __future__ import annotations

import logging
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
PAGE_INCHES, MAIN_FONT = 6.3, "DejaVu Sans"
log = logging.getLogger(__name__)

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
            axes.text(0.5, 0.5, "no run has got this far", ha="center", transform=axes.transAxes)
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
    add_fonts(figure)
    return figure


def add_fonts(figure: Figure) -> None:
    """Let installed fonts stand in for the letters of users' names that the main one lacks."""
    import matplotlib
    from matplotlib import font_manager
    from matplotlib.text import Text

    def lacking(font: str, letters: set[str]) -> set[str]:
        known = font_manager.get_font(font).get_charmap()
        return {letter for letter in letters if ord(letter) not in known}

    texts, families = figure.findobj(Text), [MAIN_FONT]
    letters = {letter for text in texts for letter in text.get_text() if not letter.isspace()}
    letters = lacking(font_manager.findfont(MAIN_FONT), letters)
    fonts = [font for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name]
    for font in sorted(fonts, key=lambda font: ("Sans" not in font.name, font.name, font.fname)):
        if letters and (left := lacking(font.fname, letters)) != letters:
            letters, families = left, [*families, font.name]
    for text in texts if families[1:] else ():
        text.set_fontfamily(families)
    if letters:
        log.warning(
            "No installed font has %s, so figures show boxes. Install one, such as Noto, and "
            "delete matplotlib's font list in %s.",
            " ".join(sorted(letters)),
            matplotlib.get_cachedir(),
        )


def save_figure(figure: Figure, path: Path) -> None:
    with atomic(path) as partial:
        figure.savefig(partial, format=path.suffix[1:])
