"""Each BERT against the baselines."""

from collections.abc import Sequence

from lorelab.encoder.metrics import TASK_METRICS, TaskMetric
from lorelab.encoder.steps import SelectExamples, TaskRun
from lorelab.pipeline.records import known_fact
from lorelab.pipeline.selecting import grouped_by
from lorelab.pipeline.settings import format_count
from lorelab.reporting.differences import difference_row, differences_table
from lorelab.reporting.table import Table
from lorelab.stats.comparisons import Comparison, System, compare


def task_comparisons(runs: Sequence[TaskRun]) -> list[Comparison]:
    """Compare each BERT with each baseline of one task, and with its twin if it started on an
    artificial language. The commonest label serves only where there is no other baseline."""
    groups = grouped_by(runs, lambda run: (run.model, run.words, run.update)).values()
    systems = {own[0]: System(name_of(own[0], runs), [[run] for run in own]) for own in groups}
    pairs = []
    for bert in filter(is_pretrained_here, systems):
        rivals = [run for run in systems if is_baseline_of(run, bert)]
        if any(not is_pretrained_here(run) and not run.is_floor for run in rivals):
            rivals = [run for run in rivals if not run.is_floor]
        pairs += [(systems[bert], systems[rival]) for rival in rivals]
    return compare(pairs, metric_of(runs[0].data))


def is_pretrained_here(run: TaskRun) -> bool:
    return bool(run.update)


def is_baseline_of(run: TaskRun, bert: TaskRun) -> bool:
    plain = bert.model.partition(".")[0]
    if is_pretrained_here(run):
        same_training = (run.words, run.update) == (bert.words, bert.update)
        return run.model == plain != bert.model and same_training
    return run.update is None or run.model == plain


def name_of(run: TaskRun, among: Sequence[TaskRun]) -> str:
    if not is_pretrained_here(run):
        return run.model + " without pre-training" * (run.update == 0)
    name = f"{run.model} on {format_count(run.words or 0)} words"
    several = len({other.update for other in among if other.update}) > 1
    return name + f" after {format_count(run.update or 0)} updates" * several


def metric_of(task: SelectExamples) -> TaskMetric:
    """Return a task's metric. Until the task is prepared no run has scores, and any metric will
    do."""
    return TASK_METRICS[known_fact(task, "metric") or "accuracy"]


def differences(runs: Sequence[TaskRun]) -> Table:
    tasks = grouped_by(runs, lambda run: run.task)
    rows = [difference_row(task, each) for task in tasks for each in task_comparisons(tasks[task])]
    caption = f"{runs[0].language}: each BERT against the baselines, in percent on the test sets."
    return differences_table(caption, "Task", rows)
