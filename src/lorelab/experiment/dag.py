"""What the Snakefile asks: which folders a rule makes, and what each job's inputs are.

Snakemake decides by file times, and we decide by fingerprints (`due.py`). The two meet in
`inputs`: a finished step has no inputs, so nothing can disturb it, and a step that is due has
among its inputs a file that was rewritten a moment ago.
"""

import os
import re
import shlex
import sys
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from lorelab.experiment.due import due_steps, is_finished, outdated_steps
from lorelab.experiment.plan import Plan, outputs_of
from lorelab.experiment.records import finished_record
from lorelab.experiment.step import Step, digest
from lorelab.files import write_lines, write_text

STARTED = Path(".snakemake/lorelab/started")


class Dag:
    def __init__(self, plan: Plan, forced: Collection[str], force_all: bool) -> None:
        """`forced` holds names of rules and paths of outputs."""
        names = {os.path.relpath(name) for name in forced}
        chosen = [
            step for step in plan.steps if force_all or names & {step.stage, *outputs_of(step)}
        ]
        self.records = {step: finished_record(step) for step in plan.steps}
        self.due = due_steps(plan.steps, chosen)

    def has_finished_since(self, step: Step) -> bool:
        """Whether a job has finished the step since planning. A forced one had a record before."""
        # Listing the folder makes a network file system look again.
        names = {path.name for path in step.folder.glob("*")}
        if step.record.name not in names:
            return False
        return is_finished(step) and finished_record(step) != self.records[step]

    def start(self) -> None:
        """Call once in the controller, and never in its jobs."""
        write_text(STARTED, f"{time.time_ns()}\n")
        now = STARTED.stat().st_mtime
        for path in (path for step in self.due for path in (step.record, *step.results())):
            # A file from a machine whose clock runs ahead would pass for a new one.
            with suppress(FileNotFoundError):
                if path.stat().st_mtime >= now - 1:
                    os.utime(path, (now - 60, now - 60))

    def inputs(self, step: Step) -> list[str]:
        if step not in self.due and not step.summarises:
            return []
        has_outputs = any(path.exists() for path in (step.record, *step.results()))
        redo = [str(STARTED)] if step in self.due and has_outputs else []
        upstream = step.upstream
        if step.summarises:
            # Thousands of runs that cannot change a table would only slow Snakemake down.
            upstream = [e for e in upstream if e.summarises or e in self.due or is_newer(e, step)]
        return [str(earlier.record) for earlier in upstream] + redo


def is_newer(step: Step, than: Step) -> bool:
    try:
        return step.record.stat().st_mtime > than.record.stat().st_mtime
    except FileNotFoundError:
        return False


def python_for_shell() -> str:
    """Snakemake puts Python's path into shell commands unquoted. If that would break, as under
    `My Documents`, it gets a plain path that leads there through a link."""
    python = Path(sys.executable)
    if shlex.quote(str(python)) == str(python) or not python.is_relative_to(sys.prefix):
        return str(python)
    link = STARTED.with_name(f"python-{digest(os.path.realpath(sys.prefix))[:8]}")
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(os.path.realpath(sys.prefix))
    return str(link / python.relative_to(sys.prefix))


def one_of(texts: Iterable[object]) -> str:
    """A wildcard constraint that matches exactly these paths. Snakemake reads it again for every
    job, so folders with the same content share a branch."""
    below: dict[str, list[str]] = {}
    for text in texts:
        folder, _, rest = str(text).partition("/")
        below.setdefault(re.escape(folder), []).append(rest)
    branches: dict[str, list[str]] = {}
    for folder, rests in below.items():
        ending = f"/{one_of(filter(None, rests))}" if any(rests) else ""
        branches.setdefault(f"(?:{ending})?" if ending and "" in rests else ending, []).append(
            folder
        )
    choices = (f"(?:{'|'.join(folders)}){ending}" for ending, folders in branches.items())
    return f"(?:{'|'.join(choices) or '(?!)'})"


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
