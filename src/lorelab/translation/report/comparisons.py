"""Each recipe against training from scratch."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from lorelab.pipeline.selecting import grouped_by, of_kind
from lorelab.pipeline.step import Step
from lorelab.reporting.differences import difference_row, differences_table
from lorelab.reporting.table import Table
from lorelab.stats.comparisons import Comparison, System, compare
from lorelab.stats.scores import Metric
from lorelab.translation.metrics import COMET, TEXT_METRICS
from lorelab.translation.steps import Comet, Evaluate, Pretrain, Train


def systems_of(runs: Mapping[Step, Train]) -> dict[str, System]:
    """Group one setting's scored runs by recipe. Further pre-training seeds are repeats of it."""
    systems = {}
    for name, own in grouped_by(runs, lambda run: recipe_of(runs[run])).items():
        by_start = grouped_by(own, lambda run: runs[run].start)
        repeats = list(by_start.values()) if len(by_start) > 1 else [[run] for run in own]
        systems[name] = System(name, repeats)
    return systems


def recipe_of(trained: Train) -> str:
    start = trained.start
    return start.recipe if isinstance(start, Pretrain) and start.seed > 1 else trained.recipe


def against_scratch(
    runs: Mapping[Step, Train], metric: Metric, control: str = ""
) -> list[Comparison]:
    """Compare each pre-trained recipe with the ordinary run from scratch, or with a `control`."""
    recipes = systems_of({run: t for run, t in runs.items() if t.copied})
    scratch = systems_of(
        {run: t for run, t in runs.items() if not t.copied and t.control == control}
    )
    return compare(list(product(recipes.values(), scratch.values())), metric)


def trainings(runs: Iterable[Evaluate]) -> dict[Step, Train]:
    return {run: run.trained for run in runs}


def differences(steps: Sequence[Evaluate | Comet]) -> Table:
    runs = trainings(evaluated := of_kind(steps, Evaluate))
    comet: dict[Step, Train] = {each: runs[each.scored] for each in of_kind(steps, Comet)}
    rows = [
        difference_row(metric.title, each)
        for metric, own in [*((metric, runs) for metric in TEXT_METRICS), (COMET, comet)]
        for control in dict.fromkeys(trained.control for trained in own.values())
        for each in against_scratch(own, metric, control)
    ]
    caption = f"{evaluated[0].setting}: each recipe against training from scratch, on the test set."
    return differences_table(caption, "Metric", rows)
