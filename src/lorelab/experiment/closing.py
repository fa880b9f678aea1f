"""What the terminal says when a run has ended: the best models, and where the report is."""

from lorelab.experiment.plan import Plan


def closing_words(plan: Plan) -> str:
    lines = [
        f"Best for {each.purpose}: {each.name}, with {each.scores}.\n  {each.path}"
        for study in plan.studies
        for each in study.best_models()
    ]
    lines += [f"Warning: {notice}" for notice in plan.notices()]
    return "\n".join([*lines, f"Report: {plan.page.results()[0].resolve()}"])
