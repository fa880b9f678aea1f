"""The runs that a law is fitted to, and the CSV file that holds them."""

import logging
import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from lorelab.data.inspection.describing import reading_of
from lorelab.data.readers.opening import Source
from lorelab.data.readers.tables import read_delimited
from lorelab.errors import LorelabError

PER_CHARACTER = "loss_per_character"
TOTAL = re.compile(r"(?i)((grand |sub ?)?totals?|sum|mean|average|avg\.?|median)( of .*| \(.*)?:?")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runs:
    """A row is a whole run, or a point on its curve."""

    parameters: np.ndarray
    tokens: np.ndarray
    loss: np.ndarray
    run: np.ndarray
    """Rows of one run share a number."""
    unique_tokens: np.ndarray | None = None
    measure: str = "loss"

    @property
    def count(self) -> int:
        return len(np.unique(self.run))

    @property
    def flops(self) -> np.ndarray:
        return 6 * self.parameters * self.tokens

    def take(self, rows: np.ndarray) -> Self:
        columns = {k: v[rows] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **columns)

    def lowest_so_far(self) -> Self:
        """Replace each loss by its run's lowest so far. Neither law can rise with more tokens, so
        neither could follow a run that overfits."""
        loss = self.loss.copy()
        for run in np.unique(self.run):
            rows = np.flatnonzero(self.run == run)
            rows = rows[np.argsort(self.tokens[rows], kind="stable")]
            loss[rows] = np.minimum.accumulate(loss[rows])
        return replace(self, loss=loss)


def read_rows(source: Source) -> dict[int, dict[str, str]]:
    """Return the rows to fit, by line. A title may stand above the header."""
    rows = {
        n: cells for n, cells in read_delimited(source, reading_of({}), Counter()) if any(cells)
    }
    names = {n: ["_".join(re.findall(r"[^\W_]+", c.lower())) for c in rows[n]] for n in rows}
    first = next(
        (n for n in rows if {"parameters", "tokens"} & set(names[n])), min(rows, default=0)
    )
    header, table = names.get(first, []), {}
    for name in (name for name, times in Counter(header).items() if name and times > 1):
        raise source.fault(first, f"two columns are called {name}. Rename one.")
    for line in (line for line in rows if line > first):
        if total := next(filter(TOTAL.fullmatch, map(str.strip, rows[line])), None):
            log.warning("%s, line %d: the row %r is no run, and is left out.", source, line, total)
            continue
        if len(rows[line]) != len(header):
            cause = f"{len(rows[line])} cells stand under {len(header)} names"
            raise source.fault(line, f"{cause}. Write numbers without commas, and fill every cell.")
        row = dict(zip(header, map(str.strip, rows[line]), strict=True))
        used = row.get("in_fit", "1").lower().removesuffix(".0")
        if used not in ("0", "1", "true", "false"):
            raise source.fault(line, f"in_fit is {used!r}. Write 1 or 0.")
        if used in ("1", "true"):
            table[line] = row
    return table


def read_runs(path: Path) -> Runs:
    if not (table := read_rows(source := Source(path))):
        raise LorelabError(f"{path} has no runs to fit. Give it a header and a row for each run.")
    header = list(next(iter(table.values())))

    def column(name: str) -> np.ndarray:
        if name not in header:
            found = ", ".join(header)
            raise LorelabError(f"{path} has no column {name}, only {found}. Add or rename one.")
        return np.array([positive(row[name], name, source, line) for line, row in table.items()])

    vocabularies = {row.get("vocabulary") for row in table.values()}
    if len(vocabularies) > 1 and PER_CHARACTER not in header:
        raise LorelabError(
            f"The runs of {path} have {len(vocabularies)} vocabularies, whose losses per token do "
            f"not compare. Add a column {PER_CHARACTER}."
        )
    # Where the file does not say that its runs share a vocabulary, they may not.
    shared = "loss" in header and "vocabulary" in header and len(vocabularies) == 1
    measure = PER_CHARACTER if PER_CHARACTER in header and not shared else "loss"
    parameters = column("parameters")
    unique = column("unique_tokens") if "unique_tokens" in header else None
    names = [row.get("run") or f"line {line}" for line, row in table.items()]
    keys = list(zip(names, parameters, parameters if unique is None else unique, strict=True))
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    run = np.array([numbers[key] for key in keys])
    return Runs(parameters, column("tokens"), column(measure), run, unique, measure)


def positive(text: str, name: str, source: Source, line: int) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < 1e30:
        remedy = "Write a positive number such as 2.5 or 1e9, or leave the run out"
        raise source.fault(line, f"{name} is {text!r}. {remedy}.")
    return value
