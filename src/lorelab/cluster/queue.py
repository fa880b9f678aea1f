"""The project's jobs in SLURM's queue. `squeue` needs no accounting database."""

import getpass
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lorelab.pipeline.step import Step, digest

ENDED = {
    *("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "PREEMPTED", "OUT_OF_MEMORY"),
    *("NODE_FAIL", "BOOT_FAIL", "DEADLINE"),
}
FIELDS = "%i|%T|%r|%k|%Z"


@dataclass(frozen=True)
class QueuedJob:
    id: str
    state: str
    reason: str
    comment: str


def read_queue() -> list[QueuedJob] | None:
    """Return live and lately ended jobs of the working directory, or None if SLURM does not
    answer."""
    options = ["--noheader", "--all", "--states=all", f"--format={FIELDS}"]
    try:
        listing = subprocess.run(
            ["squeue", *options, f"--user={getpass.getuser()}"],
            capture_output=True,
            check=True,
            text=True,
            timeout=60,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    rows = [line.split("|", 4) for line in listing.splitlines()]
    return [QueuedJob(*row[:4]) for row in rows if row[4:] == [str(Path.cwd())]]


def comment_for(steps: Sequence[Step]) -> str:
    """Name a job's steps, so that a later controller finds them in the queue."""
    if len(steps) > 1:
        return "steps_" + "_".join(digest(str(step.folder))[:12] for step in steps)
    return f"rule_{steps[0].stage}_wildcards_{str(steps[0].folder).replace('/', '_')}"


def live_job(step: Step, queue: list[QueuedJob]) -> QueuedJob | None:
    alone, among_others = comment_for([step]), digest(str(step.folder))[:12]
    live = (job for job in queue if job.state not in ENDED)
    return next((job for job in live if job.comment == alone or among_others in job.comment), None)
