"""Which steps must run. A step runs again when its meaning changes, and only then."""

from collections.abc import Collection, Sequence

from lorelab.pipeline.records import finished_record, recorded_methods
from lorelab.pipeline.step import Step


def pending_steps(steps: Sequence[Step], forced: Collection[Step] = ()) -> set[Step]:
    """Return the steps that must run. `steps` lists each after those that it builds on. Forcing
    a step forces what follows it."""
    pending = set(forced)
    for step in steps:
        if not pending.isdisjoint(step.builds_on):
            pending.add(step)
    pending.update(step for step in steps if not is_finished(step))
    # Deleted weights or arrays are made again only for a step that is going to read them.
    for step in reversed(steps):
        if step in pending and not step.summarises:
            for earlier in step.upstream:
                if not all(path.exists() for path in earlier.products()):
                    pending.add(earlier)
    return pending


def is_finished(step: Step) -> bool:
    return finished_record(step) is not None and all(path.exists() for path in step.results())


def outdated_steps(steps: Sequence[Step]) -> list[Step]:
    """List finished steps that rest on a method which has been corrected since."""
    return [
        step
        for step in steps
        if (record := finished_record(step))
        and any(v < step.methods[name] for name, v in recorded_methods(step, record).items())
    ]
