"""The project's jobs in SLURM's queue. `squeue` needs no accounting database."""

import getpass
import subprocess
from dataclasses import dataclass
from pathlib import Path

from lorelab.pipeline.step import Step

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


def live_job(step: Step, queue: list[QueuedJob]) -> QueuedJob | None:
    # Snakemake's SLURM plugin writes this comment.
    comment = f"rule_{step.stage}_wildcards_{str(step.folder).replace('/', '_')}"
    return next((job for job in queue if job.comment == comment and job.state not in ENDED), None)
