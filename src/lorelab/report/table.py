"""A table of results, and its CSV, Markdown and LaTeX forms. Users' text stays text in each."""

import csv
import io
import statistics
from dataclasses import dataclass

from lorelab.markdown import plain

LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "–": "--",
    **{character: "\\" + character for character in "&%$#_{}"},
}


@dataclass(frozen=True)
class Scores:
    """One cell: a value for each finished seed."""

    values: tuple[float, ...]
    seeds: int
    """How many values there will be when all runs have finished."""
    style: str = ".1f"

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.values) if self.values else None

    @property
    def deviation(self) -> float | None:
        """The sample deviation, with n − 1."""
        return statistics.stdev(self.values) if len(self.values) > 1 else None

    def __str__(self) -> str:
        if self.mean is None:
            return "missing"
        text = format(self.mean, self.style)
        if self.deviation is not None:
            text += f" ± {self.deviation:{self.style}}"
        if len(self.values) < self.seeds:
            text += f" ({len(self.values)} of {self.seeds} seeds)"
        return text


@dataclass(frozen=True)
class Row:
    labels: list[str]
    cells: list[Scores | None]
    """None where the experiment has no such run."""

    def texts(self) -> list[str]:
        return self.labels + ["–" if cell is None else str(cell) for cell in self.cells]


@dataclass(frozen=True)
class Table:
    caption: str
    label_headers: list[str]
    score_headers: list[str]
    rows: list[Row]

    @property
    def headers(self) -> list[str]:
        return self.label_headers + self.score_headers

    def csv(self) -> str:
        """Unrounded, with the mean, the deviation and the number of seeds in columns apart."""
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        ends = ("", " std", " seeds")
        headers = self.label_headers + [name + end for name in self.score_headers for end in ends]
        writer.writerow(map(_csv_text, headers))
        for row in self.rows:
            numbers = [
                number
                for cell in row.cells
                for number in ((cell.mean, cell.deviation, len(cell.values)) if cell else ("",) * 3)
            ]
            writer.writerow([*map(_csv_text, row.labels), *numbers])
        return out.getvalue()

    def markdown(self) -> str:
        lines = [self.headers, *(row.texts() for row in self.rows)]
        lines = [[plain(text) for text in line] for line in lines]
        widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
        labels = len(self.label_headers)
        rule = ["-" * (width - 1) + ("-" if i < labels else ":") for i, width in enumerate(widths)]
        lines.insert(1, rule)
        padded = [
            [(t.ljust if i < labels else t.rjust)(widths[i]) for i, t in enumerate(line)]
            for line in lines
        ]
        body = "".join(f"| {' | '.join(line)} |\n" for line in padded)
        return f"{plain(self.caption)}\n\n{body}"

    def latex(self) -> str:
        def line(texts: list[str]) -> str:
            return " & ".join(map(_latex_text, texts)) + r" \\"

        columns = "l" * len(self.label_headers) + "r" * len(self.score_headers)
        lines = [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}",
            r"\centering",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            line(self.headers),
            r"\midrule",
            *(line(row.texts()) for row in self.rows),
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{_latex_text(self.caption)}}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def _csv_text(text: str) -> str:
    # A spreadsheet would run these as formulas.
    return "'" + text if text.startswith(("=", "+", "-", "@")) else text


def _latex_text(text: str) -> str:
    return "".join(LATEX.get(character, character) for character in text)
