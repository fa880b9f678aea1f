"""What a user should know before a run starts, and what must stop it."""

import os
from collections.abc import Collection, Sequence

from lorelab.errors import LorelabError
from lorelab.experiment.plan import Plan
from lorelab.pipeline.dag import outdated_notice
from lorelab.pipeline.mending import restorable_steps
from lorelab.pipeline.pending import is_finished, missed_model_files, pending_steps
from lorelab.pipeline.records import finished_record, recorded_methods
from lorelab.pipeline.replacing import replacement_notices, some_of
from lorelab.pipeline.step import Step


def outlook(plan: Plan, wanted: Sequence[Step], forced: Collection[Step] = ()) -> list[str]:
    """Return the notices for a run that asks for the `wanted` steps."""
    restorable = restorable_steps(plan.steps)
    pending = pending_steps(plan.steps, forced, restorable)
    notices = [*plan.notices(), *filter(None, [outdated_notice(plan.steps, plan.root)])]
    if restorable:
        notices.append(
            f"A run first restores lost results, and does not redo them: {some_of(restorable)}."
        )
    runnable = [step for step in wanted if not step.missing_data]
    lost = {
        step: gone[0]
        for step in runnable
        if step not in pending and (gone := missed_model_files(step))
    }
    if lost:
        first = next(iter(lost))
        notices.append(
            f"Only training brings back what is gone of these models: {some_of([*lost.values()])}. "
            f"For the first, add to this command: --forcerun {first.record}"
        )
    return notices + replacement_notices(runnable, pending, forced)


def check_can_run(steps: Collection[Step], forced: Collection[Step]) -> None:
    """Refuse the steps that are due if they cannot write, or would mix two methods."""
    for step in steps:
        for path in (step.record, *step.results()):
            nearest = next(each for each in (path, *path.parents) if each.exists())
            for place in {nearest, nearest.parent} if nearest == path else {nearest}:
                if not os.access(place, os.W_OK):
                    raise LorelabError(
                        f"{place} is read-only, and {step} has to run. Make it writable, "
                        "or give the config another `name`."
                    )
        record = finished_record(step)
        if step.prepares_data and record and step not in forced and is_finished(step):
            recorded = recorded_methods(step, record)
            if any(recorded[name] < version for name, version in step.methods.items()):
                raise LorelabError(
                    f"The files of {step} are gone, and a corrected method would make others than "
                    f"the finished runs used. Restore them, or redo those runs by adding: "
                    f"--forcerun {step.record}"
                )
