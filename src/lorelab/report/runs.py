"""Reading the small files of runs. A run that is not finished has no scores and no log."""

from collections.abc import Sequence

import pandas as pd

from lorelab.experiment.due import is_finished
from lorelab.experiment.step import Step
from lorelab.files import read_json_lines
from lorelab.report.table import Scores


def read_scores(runs: Sequence[Step]) -> pd.DataFrame:
    # As text, so that a language called `NA` or a setting called `007` stays what it is.
    frames = [
        pd.read_csv(run.folder / "scores.csv", dtype=str, keep_default_na=False)
        for run in runs
        if is_finished(run)
    ]
    columns = ["split", "metric", "value", "signature"]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)


def cell(runs: Sequence[Step], split: str, metric: str | None, style: str) -> Scores | None:
    """One table cell, from runs that differ only in their seed. A task's runs have one
    metric, which need not be named."""
    if not runs:
        return None
    scores = read_scores(runs)
    scores = scores[scores["split"] == split]
    values = scores[scores["metric"] == metric]["value"] if metric else scores["value"]
    return Scores(tuple(map(float, values)), len(runs), style)


def curve(run: Step, x: str, y: str) -> tuple[list[float], list[float]]:
    logged = read_json_lines(run.folder / "log.jsonl") if is_finished(run) else []
    entries = [entry for entry in logged if y in entry]
    return [entry[x] for entry in entries], [entry[y] for entry in entries]
