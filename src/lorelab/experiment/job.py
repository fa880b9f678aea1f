"""Carrying out one step: check what it builds on, do the work, write the record."""

import logging
import os
import shutil
import sys
import time
from collections.abc import Callable
from typing import TypeVar

from lorelab.errors import LorelabError, Stopped, cause_of
from lorelab.experiment.attempts import forget_attempt, note_attempt, sole_job
from lorelab.experiment.records import RESUME_FOLDER, Facts, required_record, write_record
from lorelab.experiment.step import Step

S = TypeVar("S", bound=Step)
log = logging.getLogger("lorelab")


class Warnings(logging.Handler):
    """Collects a step's warnings, so that its record and the report can show them."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if not getattr(record, "provisional", False):
            self.messages.append(record.getMessage())


def carry_out(step: S, work: Callable[[S], Facts]) -> None:
    for earlier in step.upstream:
        required_record(earlier)
    step.folder.mkdir(parents=True, exist_ok=True)
    warnings, started = Warnings(), time.monotonic()
    with sole_job(step):
        note_attempt(step)
        log.addHandler(warnings)
        try:
            # The old record must not vouch for files that are about to be overwritten.
            step.record.unlink(missing_ok=True)
            remove_partial_files(step)
            facts = work(step)
            share_weights(step)
            write_record(step, facts, warnings.messages, time.monotonic() - started)
        except BaseException as error:
            note_attempt(step, cause_of(error), isinstance(error, Stopped | KeyboardInterrupt))
            raise
        finally:
            log.removeHandler(warnings)
        forget_attempt(step)
        shutil.rmtree(step.folder / RESUME_FOLDER, ignore_errors=True)


def remove_partial_files(step: Step) -> None:
    """A job that is killed while it saves leaves one, which may be gigabytes."""
    for pattern in (".*.partial", f"{RESUME_FOLDER}/*/.*.partial"):
        for path in step.folder.glob(pattern):
            path.unlink(missing_ok=True)


def share_weights(step: Step) -> None:
    """safetensors writes for the owner alone, so a colleague or a server could not load them."""
    for path in (*step.folder.glob("*.safetensors"), *step.folder.glob("*/*.safetensors")):
        if path.stat().st_uid == os.getuid():
            path.chmod(path.parent.stat().st_mode & 0o666)


def run_job(step: S, work: Callable[[S], Facts]) -> None:
    """`carry_out` as a workflow script: messages go to the terminal and to `job.log`."""
    step.folder.mkdir(parents=True, exist_ok=True)
    for handler in (logging.StreamHandler(), logging.FileHandler(step.folder / "job.log")):
        folder = str(step.folder).replace("%", "%%")
        handler.setFormatter(logging.Formatter(f"%(levelname)s {folder}: %(message)s"))
        log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        carry_out(step, work)
    except LorelabError as error:
        log.error("%s", error)
        sys.exit(1)
    except Exception as error:
        log.exception("The step failed.")
        log.error("%s", cause_of(error))
        sys.exit(1)
