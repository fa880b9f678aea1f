"""Which steps must run. A step runs again when its meaning changes, and only then."""

from collections.abc import Collection, Sequence

from lorelab.experiment.records import finished_record
from lorelab.experiment.step import Step


def due_steps(steps: Sequence[Step], forced: Collection[Step] = ()) -> set[Step]:
    """`steps` lists each step after those it builds on. Forcing a step forces what follows it."""
    due = set(forced)
    for step in steps:
        if not due.isdisjoint(step.builds_on):
            due.add(step)
    due.update(step for step in steps if not is_finished(step))
    # Deleted weights or arrays are made again only for a step that is going to read them.
    for step in reversed(steps):
        if step in due and not step.summarises:
            for earlier in step.upstream:
                if not all(path.exists() for path in earlier.products()):
                    due.add(earlier)
    return due


def is_finished(step: Step) -> bool:
    return finished_record(step) is not None and all(path.exists() for path in step.results())


def outdated_steps(steps: Sequence[Step]) -> list[Step]:
    """Finished steps that rest on a method which has been corrected since."""
    current = {step.stage: step.method for step in steps}
    return [
        step
        for step in steps
        if (record := finished_record(step))
        and any(version < current.get(stage, 0) for stage, version in record["methods"].items())
    ]
