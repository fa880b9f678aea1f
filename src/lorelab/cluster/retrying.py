"""What follows a job that has ended before its step was finished."""

from dataclasses import dataclass, field
from pathlib import Path

from lorelab.pipeline.attempts import last_attempt, saved_states
from lorelab.pipeline.step import Step

TRIES_WITHOUT_PROGRESS = 3
REMEDIES = {
    "TIMEOUT": "Raise lorelab-time-limit in slurm/config.yaml.",
    "OUT_OF_MEMORY": "Ask for more, with --set-resources {stage}:mem_mb=N.",
}


def out_of_time(step: Step, state: str) -> bool:
    """Tell whether a job ran out of time. To SLURM, a job that heeded the warning has failed."""
    attempt = last_attempt(step)
    return state == "TIMEOUT" or (state == "FAILED" and attempt is not None and attempt.stopped)


@dataclass
class Retrying:
    """One step's run of jobs."""

    step: Step
    mem_mb: int
    minutes: int
    most_minutes: int
    fruitless: int = 0
    states: set[Path] = field(init=False)

    def __post_init__(self) -> None:
        self.states = saved_states(self.step)

    def give_up(self, state: str) -> str | None:
        """Take note of a job that ended in this SLURM state. Returns the cause if no further
        job should follow, and otherwise sets that job's memory and time."""
        attempt, states = last_attempt(self.step), saved_states(self.step)
        state = "TIMEOUT" if out_of_time(self.step, state) else state
        if states - self.states:
            self.fruitless = 0
        elif state != "PREEMPTED":
            self.fruitless += 1
        self.states = states

        if self.fruitless >= TRIES_WITHOUT_PROGRESS:
            own = attempt.cause if attempt and not attempt.stopped else ""
            cause = REMEDIES.get(state, "").format(stage=self.step.stage) or own
            ending = (
                f"{self.fruitless} jobs in a row made no progress, and the last ended as {state}."
            )
            return f"{ending} {cause}".strip()
        if state == "TIMEOUT":
            self.minutes = max(self.minutes, min(2 * self.minutes, self.most_minutes))
        if state == "OUT_OF_MEMORY":
            self.mem_mb *= 2
        return None
