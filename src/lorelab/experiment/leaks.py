"""Tasks that came after the corpora were drawn, and whose items were therefore left in them."""

from collections.abc import Sequence

from lorelab.experiment.due import is_finished
from lorelab.experiment.encoder_steps import Exclusions
from lorelab.experiment.records import finished_record, required_record
from lorelab.experiment.step import Step
from lorelab.files import read_json


def leak_notices(steps: Sequence[Step]) -> list[str]:
    return [
        f"{cause}, so scores may be too high. To pre-train again without them, run with: "
        f"--forcerun {step.record}"
        for step in steps
        if isinstance(step, Exclusions) and is_finished(step)
        for cause in later_tasks(step) or older_runs(step, steps)
    ]


def later_tasks(step: Exclusions) -> list[str]:
    found = read_json(step.overlap.found) if step.overlap and is_finished(step.overlap) else {}
    excluded = set(read_json(step.excluded))
    return [
        f"The task {task} was added or changed after the corpora were drawn, and {len(left):,} "
        "of its validation and test passages are still in their text"
        for task, keys in found.items()
        if (left := set(keys) - excluded)
    ]


def older_runs(step: Exclusions, steps: Sequence[Step]) -> list[str]:
    """The exclusions were renewed, and the workflow stopped before all had followed."""
    current = required_record(step)["consulted"]
    own = (each for each in steps if each.folder.is_relative_to(step.folder.parent))
    records = filter(None, map(finished_record, own))
    count = sum(record.get("consulted", []) not in ([], current) for record in records)
    cause = f"{count} steps rest on corpora that may still hold the tasks' test passages"
    return [cause] if count else []
