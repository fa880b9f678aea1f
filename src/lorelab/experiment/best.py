"""Choosing among finished runs, on validation data alone."""

import csv
from collections.abc import Iterable
from typing import TypeVar

from lorelab.experiment.due import is_finished
from lorelab.experiment.step import Step
from lorelab.files import stored_lines

S = TypeVar("S", bound=Step)


def score_rows(run: Step) -> list[dict[str, str]]:
    return list(csv.DictReader(stored_lines(run.folder / "scores.csv")))


def main_score(run: Step, split: str) -> tuple[str, float]:
    """The name and value of the run's first metric: BLEU, or the task's only one."""
    row = next(row for row in score_rows(run) if row["split"] == split)
    return row["metric"], float(row["value"])


def best_of(runs: Iterable[S]) -> S | None:
    """Of equals, the first."""
    return max(filter(is_finished, runs), key=lambda run: main_score(run, "valid")[1], default=None)
