"""`lorelab status`: where each step of an experiment stands."""

import shutil
from collections import Counter
from dataclasses import dataclass

from lorelab.cluster.queue import QueuedJob, live_job, read_queue
from lorelab.experiment.plan import Plan
from lorelab.files import read_json_lines
from lorelab.pipeline.attempts import is_running, last_attempt
from lorelab.pipeline.controller import is_controlled
from lorelab.pipeline.mending import restorable_steps
from lorelab.pipeline.pending import pending_steps
from lorelab.pipeline.step import Step

STATES = ("finished", "running", "failed", "waiting")
KILLED = "Its job ended without a word: it was killed, or ran out of memory or disk."


@dataclass(frozen=True)
class Standing:
    state: str
    detail: str = ""


def describe(plan: Plan) -> str:
    steps = [step for step in plan.steps if not step.summarises]
    # A run under way has deleted the outputs of its queued jobs, and will not restore them.
    restorable = [] if is_controlled(plan.root) else restorable_steps(plan.steps)
    pending = pending_steps(plan.steps, restorable=restorable)
    queue = (shutil.which("squeue") and read_queue()) or []
    standings = {
        step: standing_of(step, queue)
        if step in pending or is_running(step)
        else Standing("finished")
        for step in steps
    }
    counts = Counter((step.stage, each.state) for step, each in standings.items())
    lines = [f"{'':24}" + "".join(f"{state:>10}" for state in STATES)]
    for stage in dict.fromkeys(step.stage for step in steps):
        lines.append(f"{stage:24}" + "".join(f"{counts[stage, state]:>10}" for state in STATES))
    for state in STATES:
        details = [
            f"  {step.folder}: {each.detail}"
            for step, each in standings.items()
            if each.state == state and each.detail
        ]
        lines += ["", f"{state.capitalize()}:", *details] if details else []
    if not pending and not restorable:
        ending = f"All has finished. Report: {plan.page.results()[0].resolve()}"
    elif is_controlled(plan.root):
        ending = "The workflow is running."
    else:
        ending = "The workflow is not running. `lorelab run` goes on from here."
    return "\n".join([*lines, "", *plan.absent_notices, ending])


def standing_of(step: Step, queue: list[QueuedJob]) -> Standing:
    job, attempt = live_job(step, queue), last_attempt(step)
    if job and job.state == "PENDING":
        return Standing("waiting", f"queued as job {job.id} ({job.reason})")
    own = attempt if attempt and attempt.fingerprint == step.fingerprint else None
    progress = progress_of(step) if own else ""
    if job or is_running(step):
        details = [f"job {job.id}" if job else "", progress]
        return Standing("running", ", ".join(filter(None, details)) or "under way")
    if own is None:
        return Standing("waiting")
    if own.stopped:
        return Standing("waiting", f"stopped; {progress}" if progress else "stopped")
    return Standing("failed", f"{own.cause or KILLED}\n    Log: {own.log}")


def progress_of(step: Step) -> str:
    try:
        entries = read_json_lines(step.folder / "log.jsonl")
        entry = entries[-1]
    except (OSError, ValueError, IndexError):
        return ""
    update, updates = entry["update"], entry["updates"]
    left = round(entry["seconds"] / update * (updates - update) / 60)
    text = f"update {update:,} of {updates:,}, up to {left // 60} h {left % 60:02d} min left"
    checks = [each["on_plateau"] for each in entries if "on_plateau" in each]
    return text + "; still on the plateau, see its job.log" * (checks[-2:] == [True, True])
