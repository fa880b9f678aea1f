"""The table of whether pre-training has learned more than how common each piece is."""

from collections.abc import Mapping, Sequence

from lorelab.pipeline.pending import is_finished
from lorelab.pipeline.records import known_fact
from lorelab.pipeline.step import Step
from lorelab.reporting.table import Row, Scores, Table

COLUMNS = {
    "probe_loss": ("Loss", ".2f"),
    "unigram_entropy": ("Unigram entropy", ".2f"),
    "copy_accuracy": ("Copying, %", ".0f"),
}
VERDICTS = {True: "on the plateau", False: "has learned", None: "–"}


def plateau_table(
    headers: list[str], labels: Mapping[Step, list[str]], note: str, runs: Sequence[Step]
) -> Table:
    """Runs of the first release have no such measures, and get dashes."""
    rows = []
    for run in runs:
        cells: list[Scores | None] = []
        for name, (_, style) in COLUMNS.items():
            value, seeds = known_fact(run, name), int(not is_finished(run))
            absent = bool(run.missing_data)
            cells.append(
                Scores((), seeds, absent=absent) if value is None else Scores((value,), 1, style)
            )
        rows.append(Row([*labels[run], VERDICTS[known_fact(run, "on_plateau")]], cells))
    return Table(
        "What pre-training has learned, on fresh batches of its own text. A loss, in nats per "
        "piece, that is not below the unigram entropy means that the model knows only how common "
        f"each piece is. Copying is its accuracy on the targets that its input shows. {note}",
        [*headers, "Verdict"],
        [header for header, _ in COLUMNS.values()],
        rows,
        grouped=True,
    )
