"""The encoder study's scores: the held-out set, and model × corpus for each task."""

from collections.abc import Sequence

from lorelab.experiment.encoder_steps import Checkpoint, Finetune, TaskRun
from lorelab.experiment.settings import format_count
from lorelab.experiment.step import Step
from lorelab.report.runs import cell, read_scores
from lorelab.report.table import Row, Table

MLM_COLUMNS = {
    "loss": ("Loss", ".2f"),
    "accuracy": ("Accuracy", ".1f"),
    "loss_per_character": ("Loss per character", ".3f"),
    "piece_loss": ("Loss, single pieces", ".2f"),
    "unigram_entropy": ("Unigram entropy", ".2f"),
}
NO_CORPUS, OTHER_CORPUS = "none", "its own"


def mlm_table(steps: Sequence[Step]) -> Table:
    rows = [
        Row(
            [step.pretrained.language, format_count(step.pretrained.words), step.pretrained.model],
            [cell([step], "test", metric, style) for metric, (_, style) in MLM_COLUMNS.items()],
        )
        for step in steps
        if isinstance(step, Checkpoint)
    ]
    return Table(
        "Held-out MLM scores at the last update, with 15% of the pieces masked: as whole words, "
        "except where it says single pieces. Losses are in nats, accuracy in percent. Each corpus "
        "has its own vocabulary, so compare corpora by loss per character.",
        ["Language", "Words", "Model"],
        [header for header, _ in MLM_COLUMNS.values()],
        rows,
    )


def task_table(steps: Sequence[Step]) -> Table:
    runs = [step for step in steps if isinstance(step, TaskRun)]
    sizes = [format_count(words) for words in sorted({run.words for run in runs if run.words})]
    used = {column_of(run) for run in runs}
    columns = [column for column in (NO_CORPUS, *sizes, OTHER_CORPUS) if column in used]
    rows = []
    for labels in dict.fromkeys((run.language, run.model) for run in runs):
        own = [run for run in runs if (run.language, run.model) == labels]
        cells = [
            cell([run for run in own if column_of(run) == column], "test", None, ".1f")
            for column in columns
        ]
        rows.append(Row(list(labels), cells))
    languages = dict.fromkeys(run.language for run in runs)
    notes = [describe([run for run in runs if run.language == each]) for each in languages]
    return Table(
        f"{runs[0].task}: test score in percent, by model and words of pre-training text; mean ± "
        "sample deviation where there are several seeds. " + " ".join(notes),
        ["Language", "Model"],
        columns,
        rows,
    )


def column_of(run: TaskRun) -> str:
    if run.words is None:
        return OTHER_CORPUS if isinstance(run, Finetune) else NO_CORPUS
    return NO_CORPUS if run.update == 0 else format_count(run.words)


def describe(runs: list[TaskRun]) -> str:
    seeds = max(run.seed or 1 for run in runs)
    count = "1 seed" if seeds == 1 else f"{seeds} seeds"
    signatures = dict.fromkeys(read_scores(runs)["signature"])
    return f"{runs[0].language}: {', '.join([runs[0].data.source.name, count, *signatures])}."
