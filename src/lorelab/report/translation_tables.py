"""The translation study's main table: a row for each start, two columns for each setting."""

from collections.abc import Sequence

from lorelab.experiment.step import SCORED_SPLITS, Step
from lorelab.experiment.translation_steps import Scored
from lorelab.report.runs import cell, read_scores
from lorelab.report.table import Row, Table

LABELS = {"copy": ["copy the source", "–"], "scratch": ["none (scratch)", "–"]}


def main_table(steps: Sequence[Step], metric: str) -> Table:
    runs = [step for step in steps if isinstance(step, Scored)]
    settings = list(dict.fromkeys(run.setting for run in runs))
    name, style = {"bleu": ("BLEU", ".1f"), "chrf": ("chrF (0 to 1)", ".3f")}[metric]
    rows = []
    for recipe in dict.fromkeys(run.recipe for run in runs):
        cells = [
            cell(
                [r for r in runs if (r.recipe, r.setting) == (recipe, setting)],
                split,
                metric,
                style,
            )
            for setting in settings
            for split in SCORED_SPLITS
        ]
        rows.append(Row(LABELS.get(recipe) or recipe.split(".", 1), cells))
    notes = [describe_setting([r for r in runs if r.setting == each], metric) for each in settings]
    return Table(
        f"{name} by pre-training corpus; mean ± sample deviation where there are several seeds. "
        + " ".join(notes),
        ["Pre-training", "Objective"],
        [f"{setting} {split}" for setting in settings for split in SCORED_SPLITS],
        rows,
    )


def describe_setting(runs: list[Scored], metric: str) -> str:
    seeds = sum(run.recipe == "scratch" for run in runs)
    scores = read_scores(runs)
    signatures = dict.fromkeys(scores[scores["metric"] == metric]["signature"])
    count = "1 seed" if seeds == 1 else f"{seeds} seeds"
    return f"{runs[0].setting}: {', '.join([count, *signatures])}."
