"""From runs to table cells and curves."""

from collections.abc import Iterable, Sequence

from lorelab.files import read_json_lines
from lorelab.pipeline.attempts import is_under_way, log_of
from lorelab.pipeline.pending import is_finished
from lorelab.pipeline.step import Step
from lorelab.reporting.published import Paper
from lorelab.reporting.table import Scores
from lorelab.stats.scores import score_rows

SPREAD = "mean ± sample deviation where there are several seeds."


def read_scores(runs: Iterable[Step]) -> list[dict[str, str]]:
    return [row for run in runs if is_finished(run) for row in score_rows(run)]


def rows_of(runs: Iterable[Step], metric: str | None) -> list[dict[str, str]]:
    scores = map(score_rows, filter(is_finished, runs))
    return [row for own in scores for row in own if row["metric"] == (metric or own[0]["metric"])]


def score_cell(
    paper: Paper,
    runs: Sequence[Step] | None,
    split: str,
    metric: str | None,
    style: str,
    deviation_style: str = "",
    paper_table: str = "",
) -> Scores | None:
    """Gather runs that differ only in their seed. A run's first metric need not be named."""
    if not runs:
        return None
    rows = (row for row in rows_of(runs, metric) if row["split"] == split)
    values = tuple(float(row["value"]) for row in rows)
    known = paper.published(runs[0], split, metric, paper_table)
    return Scores(
        values,
        len(runs),
        style,
        deviation_style,
        absent=bool(runs[0].missing_data),
        published=known,
    )


def seeds_in_words(count: int) -> str:
    return "1 seed" if count == 1 else f"{count} seeds"


def signatures(runs: Iterable[Step], metric: str | None) -> list[str]:
    rows = rows_of(runs, metric)
    return list(dict.fromkeys(row["signature"] for row in rows if row["signature"]))


def curve(run: Step, value: str, so_far: bool = False) -> tuple[list[float], list[float]]:
    """Return the updates at which `value` was logged, and what it was. `so_far` also takes a
    run that has not finished."""
    if is_finished(run):
        logged = read_json_lines(run.folder / "log.jsonl")
    else:
        logged = log_of(run) if so_far and is_under_way(run) else []
    entries = [entry for entry in logged if value in entry]
    return [entry["update"] for entry in entries], [entry[value] for entry in entries]
