"""A table of results. `plain_forms.py`, `latex.py` and the page write it out."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, field

from lorelab.reporting.published import Published


@dataclass(frozen=True)
class Scores:
    """One cell: a value for each finished seed."""

    values: tuple[float, ...]
    seeds: int
    """How many values there will be when all runs have finished."""
    style: str = ".1f"
    deviation_style: str = ""
    bound: str = ""
    absent: bool = False
    """Its runs wait for a data set that needs registration."""
    published: Published | None = None

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.values) if self.values else None

    @property
    def deviation(self) -> float | None:
        """The sample deviation, with n − 1."""
        return statistics.stdev(self.values) if len(self.values) > 1 else None

    @property
    def difference(self) -> float | None:
        """Ours minus the published value. Bounds have none."""
        if self.mean is None or not self.published or self.bound or self.published.bound:
            return None
        return self.mean - float(self.published.value)

    @property
    def is_awaited(self) -> bool:
        return bool(self.seeds) and not self.values and not self.absent

    def __str__(self) -> str:
        if self.mean is None:
            return "missing" if self.is_awaited else "absent" if self.absent else "–"
        text = self.bound + format(self.mean, self.style)
        if self.deviation is not None:
            text += f" ± {self.deviation:{self.deviation_style or self.style}}"
        if len(self.values) < self.seeds:
            text += f" ({len(self.values)} of {self.seeds} seeds)"
        return text

    def beside(self) -> str:
        """Return the published value, and the difference."""
        if not self.published:
            return "–"
        if self.difference is None:
            return str(self.published)
        if self.style.endswith("e"):
            return f"{self.published} ({self.difference / float(self.published.value):+z.1%})"
        return f"{self.published} ({self.difference:+z{self.style}})"


@dataclass(frozen=True)
class Row:
    labels: list[str]
    cells: list[Scores | None] = field(default_factory=list)
    """None where the experiment has no such run."""


@dataclass(frozen=True)
class Sheet:
    """A table as it is printed."""

    caption: str
    headers: list[str]
    rows: list[list[str]]
    labels: int
    """How many columns hold text. Numbers follow them."""
    grouped: bool


@dataclass(frozen=True)
class Table:
    caption: str
    label_headers: list[str]
    score_headers: list[str]
    rows: list[Row]
    grouped: bool = False
    """Whether the first column gathers the rows into groups."""

    @property
    def paper(self) -> str | None:
        cells = (cell for row in self.rows for cell in row.cells if cell)
        return next((cell.published.paper for cell in cells if cell.published), None)

    def sheets(self) -> list[Sheet]:
        """Return our sheet, and then the published one if the runs follow a paper. The two never
        mix."""
        sheets = [self.sheet(self.caption, lambda cell: cell.seeds > 0, str)]
        if self.paper:
            caption = (
                f"Published by {self.paper}, for the cells of the previous table. In brackets: "
                "our value minus theirs."
            )
            sheets.append(self.sheet(caption, lambda cell: bool(cell.published), Scores.beside))
        return sheets

    def sheet(
        self, caption: str, filled: Callable[[Scores], bool], text: Callable[[Scores], str]
    ) -> Sheet:
        """Format the cells, without the rows and columns in which none is filled."""
        places = [{i for i, c in enumerate(row.cells) if c and filled(c)} for row in self.rows]
        columns = sorted(set[int]().union(*places))
        rows = [
            row.labels + [text(cell) if (cell := row.cells[i]) else "–" for i in columns]
            for row, own in zip(self.rows, places, strict=True)
            if own or not row.cells
        ]
        headers = self.label_headers + [self.score_headers[i] for i in columns]
        return Sheet(caption, headers, rows, len(self.label_headers), self.grouped)
