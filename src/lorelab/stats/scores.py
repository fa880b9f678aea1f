"""Metrics, reading runs' scores, and choosing among runs on validation data alone."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from lorelab.errors import LorelabError
from lorelab.files import stored_lines
from lorelab.pipeline.pending import is_finished
from lorelab.pipeline.step import Step

S = TypeVar("S", bound=Step)


def score_rows(run: Step) -> list[dict[str, str]]:
    return list(csv.DictReader(stored_lines(run.folder / "scores.csv")))


def main_score(run: Step, split: str) -> tuple[str, float]:
    """Return the name and value of the run's first metric: the one that chooses among runs."""
    try:
        row = next(row for row in score_rows(run) if row["split"] == split)
        return row["metric"], float(row["value"])
    except (StopIteration, KeyError, TypeError, ValueError):
        raise LorelabError(
            f"{run.folder / 'scores.csv'} is damaged. Restore it, or delete it to run that again."
        ) from None


def best_of(runs: Iterable[S]) -> S | None:
    """Return the finished run with the best validation score; of equals, the first."""
    return max(filter(is_finished, runs), key=lambda run: main_score(run, "valid")[1], default=None)


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    """As `scores.csv` has it."""
    title: str
    scale: str = ""
    """What a caption adds to the title."""
    style: str = ".2f"
    fine_style: str = ".2f"
    """The format of deviations and differences."""

    @property
    def short_style(self) -> str:
        """The format for running text."""
        return self.style if self.style == ".3f" else ".1f"

    def from_totals(self, totals: Sequence[float]) -> float:
        """Score some items from the sums of their counts: by default, a sum and a number."""
        return totals[0] / totals[1]
