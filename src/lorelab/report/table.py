"""A table of results. `plain_forms.py`, `latex.py` and the page write it out."""

import statistics
from dataclasses import dataclass, field, replace

from lorelab.analysis.published import Published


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

    def __str__(self) -> str:
        if self.mean is None:
            return "absent" if self.absent else "missing" if self.seeds else "–"
        text = self.bound + format(self.mean, self.style)
        if self.deviation is not None:
            text += f" ± {self.deviation:{self.deviation_style or self.style}}"
        if len(self.values) < self.seeds:
            text += f" ({len(self.values)} of {self.seeds} seeds)"
        return text

    def beside(self) -> str:
        """The published value, and the difference."""
        if not self.published:
            return "–"
        if self.difference is None:
            return str(self.published)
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
        """Ours, and then the published one if the runs follow a paper. The two never mix."""
        own = self.without_quoted_columns()
        sheets = [own.sheet(self.caption, [[str(c or "–") for c in r.cells] for r in own.rows])]
        if self.paper:
            caption = f"Published by {self.paper}. In brackets: the table above minus this one."
            texts = [[cell.beside() if cell else "–" for cell in row.cells] for row in self.rows]
            sheets.append(self.sheet(caption, texts))
        return sheets

    def sheet(self, caption: str, texts: list[list[str]]) -> Sheet:
        rows = [row.labels + cells for row, cells in zip(self.rows, texts, strict=True)]
        headers = self.label_headers + self.score_headers
        return Sheet(caption, headers, rows, len(self.label_headers), self.grouped)

    def without_quoted_columns(self) -> "Table":
        columns = zip(*(row.cells for row in self.rows), strict=True)
        kept = [i for i, cells in enumerate(columns) if any(c and c.seeds for c in cells)]
        rows = [Row(row.labels, [row.cells[i] for i in kept]) for row in self.rows]
        return replace(self, score_headers=[self.score_headers[i] for i in kept], rows=rows)
