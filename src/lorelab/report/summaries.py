"""Which table or figure each name stands for, and writing them."""

import pandas as pd
from matplotlib.figure import Figure

from lorelab.experiment.records import Facts
from lorelab.experiment.summary_steps import Summary
from lorelab.files import atomic, write_text
from lorelab.report.encoder_compute import compute_table, cost_rows
from lorelab.report.encoder_figures import loss_by_flops
from lorelab.report.encoder_tables import mlm_table, task_table
from lorelab.report.runs import read_scores
from lorelab.report.table import Table
from lorelab.report.translation_figures import learning_curves
from lorelab.report.translation_tables import main_table


def table_of(step: Summary) -> Table:
    match step.name:
        case "translation_bleu":
            return main_table(step.runs, "bleu")
        case "translation_chrf":
            return main_table(step.runs, "chrf")
        case "encoder_mlm":
            return mlm_table(step.runs)
        case "encoder_compute" if step.energy:
            return compute_table(step.runs, step.energy)
        case name if name.startswith("encoder_task_"):
            return task_table(step.runs)
    raise ValueError(f"no table is called {step.name}")


def figure_of(step: Summary) -> tuple[Figure, str]:
    """The figure and its caption."""
    match step.name:
        case "translation_curves":
            figure = learning_curves(step.runs, "valid_loss", "Validation loss (nats per piece)")
            return figure, "Training on the pairs: unsmoothed validation loss, a line per seed."
        case "translation_pretraining_curves":
            figure = learning_curves(step.runs, "loss", "Training loss (nats per piece)")
            return figure, (
                "Pre-training: loss with label smoothing. Corpora differ in entropy, so a lower "
                "curve does not mean a better start."
            )
        case "encoder_loss_by_flops":
            return loss_by_flops(step.runs), (
                "Held-out MLM loss during pre-training, with whole words masked. Corpora differ "
                "in vocabulary, so only the loss per character compares across them."
            )
    raise ValueError(f"no figure is called {step.name}")


def write_scores(step: Summary) -> Facts:
    scores = read_scores(step.runs)
    if step.energy:
        scores = pd.concat([scores, cost_rows(step.runs, step.energy)])
    write_text(step.results()[0], scores.to_csv(index=False, lineterminator="\n"))
    return {"rows": len(scores)}


def write_table(step: Summary) -> Facts:
    table = table_of(step)
    forms = {".csv": table.csv(), ".md": table.markdown(), ".tex": table.latex()}
    for path in step.results():
        write_text(path, forms[path.suffix])
    return {}


def write_figure(step: Summary) -> Facts:
    figure, _ = figure_of(step)
    for path in step.results():
        with atomic(path) as partial:
            figure.savefig(partial, format=path.suffix[1:])
    return {}
