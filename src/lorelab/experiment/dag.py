"""What the Snakefile asks: which folders a rule makes, and what each job's inputs are.

Snakemake decides by file times, and we decide by fingerprints (`due.py`). The two meet in
`inputs`: a finished step has no inputs, so nothing can disturb it, and a step that is due has
among its inputs a file that was rewritten a moment ago.
"""

import os
import re
import time
from collections.abc import Collection, Iterable
from pathlib import Path

from lorelab.experiment.due import due_steps, outdated_steps
from lorelab.experiment.plan import Plan
from lorelab.experiment.step import Step
from lorelab.files import write_lines, write_text

STARTED = Path(".snakemake/lorelab/started")


class Dag:
    def __init__(self, plan: Plan, forced: Collection[str], force_all: bool) -> None:
        """`forced` holds names of rules and paths of outputs."""
        names = {os.path.relpath(name) for name in forced}
        chosen = [
            step
            for step in plan.steps
            if force_all or names & {step.stage, *map(str, [step.record, *step.results()])}
        ]
        self.due = due_steps(plan.steps, chosen)

    def start(self) -> None:
        """Call once in the controller, and never in its jobs."""
        write_text(STARTED, f"{time.time_ns()}\n")
        now = STARTED.stat().st_mtime
        for step in self.due:
            # A record from a machine whose clock runs ahead would pass for a new one.
            if step.record.exists() and step.record.stat().st_mtime >= now - 1:
                os.utime(step.record, (now - 60, now - 60))

    def inputs(self, step: Step) -> list[str]:
        if step not in self.due and not step.summarises:
            return []
        redo = [str(STARTED)] if step in self.due and step.record.exists() else []
        return [str(earlier.record) for earlier in step.upstream] + redo


def one_of(texts: Iterable[object]) -> str:
    """A wildcard constraint that matches exactly these texts."""
    return "|".join(re.escape(str(text)) for text in texts) or "(?!)"


def outdated_notice(plan: Plan) -> str | None:
    outdated, listing = outdated_steps(plan.steps), plan.root / "outdated.txt"
    if not outdated:
        listing.unlink(missing_ok=True)
        return None
    write_lines(listing, (str(step.record) for step in outdated))
    return (
        f"{len(outdated)} finished steps rest on a method that has been corrected since. "
        f"To redo them, add to this command: --forcerun $(cat {listing})"
    )
