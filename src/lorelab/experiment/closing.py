"""What the terminal says when a run has ended: the best models, the warnings, what comes next."""

import shlex

from lorelab.experiment.plan import Plan
from lorelab.pipeline.records import finished_record

MOST_WARNINGS = 5


def closing_words(plan: Plan) -> str:
    lines, chosen = [], [each for study in plan.studies for each in study.best_models()]
    for each in chosen:
        lines.append(f"Best for {each.purpose}: {each.name}, with {each.scores}.")
        lines += [f"  Beside it, on the test set: {each.beside}."] * bool(each.beside)
        lines.append(f"  lorelab {each.command} {shlex.quote(str(each.path))} FILE")
    records = filter(None, map(finished_record, plan.steps))
    warnings = list(dict.fromkeys(each for record in records for each in record["warnings"]))
    lines += [f"Warning: {each}" for each in (*plan.notices(), *warnings[:MOST_WARNINGS])]
    if (more := len(warnings) - MOST_WARNINGS) > 0:
        lines.append(f"The report has {more} more warning{'s' * (more > 1)}.")
    return "\n".join([*lines, f"Report: {plan.page.results()[0].resolve()}"])
