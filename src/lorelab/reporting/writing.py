"""Writing the files of a table, a figure and a study's `scores.csv`."""

from lorelab.files import write_text
from lorelab.pipeline.records import Facts
from lorelab.reporting.drawing import save_figure
from lorelab.reporting.latex import as_latex
from lorelab.reporting.plain_forms import as_csv, as_markdown
from lorelab.reporting.steps import FigureFiles, ScoresFile, TableFiles


def write_table(step: TableFiles) -> Facts:
    table = step.table()
    for path, form in zip(step.results(), (as_csv, as_markdown, as_latex), strict=True):
        write_text(path, form(table))
    return {}


def write_figure(step: FigureFiles) -> Facts:
    figure = step.draw(step.runs)
    for path in step.results():
        save_figure(figure, path)
    return {}


def write_scores_file(step: ScoresFile) -> Facts:
    import pandas as pd  # not for each table's job to wait for

    # As objects, so that whole numbers and a setting called `007` stay what they are.
    scores = pd.DataFrame(step.rows(step.runs), dtype=object)
    write_text(step.results()[0], scores.to_csv(index=False, lineterminator="\n"))
    return {"rows": len(scores)}
