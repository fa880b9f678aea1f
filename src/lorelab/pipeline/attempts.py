"""What is known of a step that has no record yet: whether a job works on it, and how the last
one ended."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from lorelab.errors import LorelabError
from lorelab.files import read_json, write_json
from lorelab.pipeline.records import RESUME_FOLDER
from lorelab.pipeline.step import Step

NOTE, LOCK = ".attempt.json", ".job.lock"
# Others take the lock for an instant, to see whether it is free.
PATIENCE_SECONDS = 2


@dataclass(frozen=True)
class Attempt:
    fingerprint: str
    cause: str = ""
    """Empty while the job runs, and if it was killed."""
    stopped: bool = False
    """It saved and ended on request, so it has not failed."""
    log: str = ""


def note_attempt(step: Step, cause: str = "", stopped: bool = False, log: str = "") -> None:
    attempt = Attempt(step.fingerprint, cause, stopped, log or str(step.folder / "job.log"))
    # A full disk must not hide the error that it has caused.
    with suppress(OSError):
        write_json(step.folder / NOTE, asdict(attempt))


def forget_attempt(step: Step) -> None:
    (step.folder / NOTE).unlink(missing_ok=True)


def last_attempt(step: Step) -> Attempt | None:
    """Return the unfinished attempt in the step's folder, which may have had other settings."""
    try:
        return Attempt(**read_json(step.folder / NOTE))
    except (OSError, ValueError, TypeError):
        return None


@contextmanager
def job_lock(step: Step) -> Iterator[None]:
    """Lock the step's folder. The system frees this lock when its process ends, so it is never
    stale."""
    try:
        lock = FileLock(step.folder / LOCK).acquire(timeout=PATIENCE_SECONDS)
    except Timeout:
        raise LorelabError(
            f"Another process is working in {step.folder}. Wait for it, or end it."
        ) from None
    with lock:
        yield


def is_running(step: Step) -> bool:
    if not (step.folder / NOTE).exists():
        return False
    try:
        with FileLock(step.folder / LOCK).acquire(timeout=0):
            return False
    except Timeout:
        return True


def saved_states(step: Step) -> set[Path]:
    """List the step's resume states. A new name among these is progress."""
    return set((step.folder / RESUME_FOLDER).glob("*/*.pt"))
