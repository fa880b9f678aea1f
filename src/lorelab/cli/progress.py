"""Following a run: one live display in a terminal, and otherwise a line for each step."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from lorelab.experiment.announcement import Announcement
from lorelab.experiment.closing import closing_words
from lorelab.experiment.speed import assumed_speed
from lorelab.experiment.timing import seconds_left
from lorelab.pipeline.attempts import (
    KILLED,
    failure_of,
    is_on_plateau,
    is_running,
    last_attempt,
    log_of,
    note_attempt,
)
from lorelab.pipeline.pending import is_finished
from lorelab.pipeline.records import finished_record
from lorelab.pipeline.replacing import duration
from lorelab.pipeline.step import Step

MOST_SHOWN, STEPS_A_SECOND = 12, 200


class Progress:
    def __init__(self, announced: Announcement, log: Path) -> None:
        self.announced, self.plan, self.log = announced, announced.plan, log
        self.left = list(announced.due)
        self.before = {step: written_at(step) for step in self.left}
        self.console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self.speed = assumed_speed(announced.on_cluster, announced.cores)

    def follow(self, has_ended: Callable[[float], bool]) -> None:
        """`has_ended` waits for up to so many seconds."""
        for notice in self.announced.notices:
            print(notice, file=sys.stderr)
        if self.left:
            print(f"Steps to run: {len(self.left)}{self.time_left()}. Log: {self.log}", flush=True)
        with Live(console=self.console, auto_refresh=False, transient=True) as live:
            while not has_ended(2 + len(self.left) / STEPS_A_SECOND):
                self.note_finished()
                if self.console.is_terminal:
                    live.update(self.display(), refresh=True)
        self.note_finished()

    def note_finished(self) -> None:
        for step in [s for s in self.left if written_at(s) not in (None, self.before[s])]:
            if record := finished_record(step):
                self.left.remove(step)
                if not self.console.is_terminal and not step.summarises:
                    # The weights that a training ends with are often not its last.
                    kept = record["facts"].get("kept_update", math.inf)
                    entries = [entry for entry in log_of(step) if entry["update"] <= kept]
                    facts = [duration(record["seconds"]), *losses_in(entries)]
                    print(f"[{self.count()}] {self.name(step)}: {', '.join(facts)}", flush=True)

    def count(self) -> str:
        return f"{len(self.announced.due) - len(self.left)}/{len(self.announced.due)}"

    def name(self, step: Step) -> str:
        return str(step.folder).removeprefix(f"{self.plan.root}/")

    def time_left(self) -> str:
        if self.announced.on_cluster:
            return ""  # the queue decides
        return f", about {duration(seconds_left(self.left, self.speed))} to go"

    def display(self) -> Table:
        total, table = len(self.announced.due), Table.grid(padding=(0, 2))
        table.add_column(overflow="fold")
        done = ProgressBar(total, total - len(self.left), width=16)
        table.add_row(Text("All steps", "bold"), done, f"{self.count()}{self.time_left()}")
        for step in [step for step in self.left if is_running(step)][:MOST_SHOWN]:
            entries = log_of(step) if step.trains else []
            last = entries[-1] if entries else {}
            bar = ProgressBar(last["updates"], last["update"], width=16) if entries else ""
            facts = losses_in(entries)
            if is_on_plateau(entries):
                facts.append("still on the plateau")
            table.add_row(Text(self.name(step)), bar, ", ".join(facts))
        for step in [step for step in self.left if has_failed_with_cause(step)][:MOST_SHOWN]:
            table.add_row(Text(self.name(step)), Text("failed", "red"), "")
        return table

    def conclude_stopped(self) -> None:
        """Print the last screen after SIGTERM. A job that it ended has not failed."""
        for step in self.left:
            if failure_of(step) == KILLED and not self.announced.on_cluster:
                note_attempt(step, "It was stopped.", stopped=True)
        queued = " Submitted jobs go on." if self.announced.on_cluster else ""
        ending = f"Steps left: {len(self.left)}. The same command goes on from here."
        print(f"Stopped.{queued} {ending}", file=sys.stderr)

    def conclude(self, failed: bool) -> bool:
        """Print the last screen. Returns whether it explains how the run ended."""
        if not failed:
            done = closing_words(self.plan) if is_finished(self.plan.page) else "Done."
            print(
                done
                if self.announced.due
                else f"Nothing to be done.\n{done}".removesuffix("\nDone.")
            )
            return True
        attempts = {step: own for step in self.left if (own := last_attempt(step))}
        causes = {s: cause for s in attempts if (cause := failure_of(s))}
        lines = [
            f"Failed: {s.folder}\n  {cause}\n  Log: {attempts[s].log}"
            for s, cause in causes.items()
        ]
        lines += [f"{step.folder}: {own.cause}" for step, own in attempts.items() if own.stopped]
        if lines:
            ending = f"Steps left: {len(self.left)}. The same command goes on from here."
            print(*lines, ending, sep="\n", file=sys.stderr)
        return bool(lines)


def written_at(step: Step) -> int | None:
    try:
        return step.record.stat().st_mtime_ns
    except FileNotFoundError:
        return None


def has_failed_with_cause(step: Step) -> bool:
    return bool((attempt := last_attempt(step)) and attempt.cause and failure_of(step))


def losses_in(log: list[dict[str, Any]]) -> list[str]:
    latest = {key: value for entry in log for key, value in entry.items()}
    names = {"loss": "loss", "valid_loss": "validation loss", "valid_score": "validation score"}
    return [f"{name} {latest[key]:.2f}" for key, name in names.items() if key in latest]
