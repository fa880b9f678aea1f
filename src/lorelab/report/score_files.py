"""A study's `scores.csv`."""

import pandas as pd

from lorelab.experiment.records import Facts
from lorelab.experiment.summary_steps import Summary
from lorelab.files import write_text
from lorelab.report.encoder_compute import cost_rows
from lorelab.report.runs import read_scores


def write_scores(step: Summary) -> Facts:
    # As objects, so that whole numbers and a setting called `007` stay what they are.
    scores = pd.DataFrame(
        [*read_scores(step.runs), *cost_rows(step.runs, step.energy)], dtype=object
    )
    write_text(step.results()[0], scores.to_csv(index=False, lineterminator="\n"))
    return {"rows": len(scores)}
