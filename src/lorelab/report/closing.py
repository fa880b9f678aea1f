"""What the terminal says when a run has ended: the best models, and where the report is."""

from lorelab.experiment.leaks import leak_notices
from lorelab.experiment.plan import Plan
from lorelab.report.models import chosen_models


def closing_words(plan: Plan) -> str:
    lines = [
        f"Best for {each.purpose}: {each.name}, with {each.scores}.\n  {each.path}"
        for each in chosen_models(plan.steps)
    ]
    lines += [f"Warning: {notice}" for notice in (*plan.notices, *leak_notices(plan.steps))]
    return "\n".join([*lines, f"Report: {plan.page.results()[0].resolve()}"])
