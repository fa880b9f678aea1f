"""Snakemake's SLURM executor, extended so that one step may take many jobs.

Snakemake's own `retries` cannot tell a run that progresses from one that fails, waits for ever
on a pre-empted job, and submits again what a dead controller left running.
"""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator
from importlib import metadata
from typing import Any

import snakemake_executor_plugin_slurm as slurm
from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo

from lorelab.cluster.queue import ENDED, live_job, read_queue
from lorelab.cluster.retrying import Retrying, out_of_time
from lorelab.pipeline.attempts import forget_attempt, last_attempt, note_attempt
from lorelab.pipeline.step import Step

WARNING_SECONDS = 120
QUICKEST_POLL, SLOWEST_POLL = 1.0, 60.0


class Executor(slurm.Executor):
    def __post_init__(self, test_mode: bool = False) -> None:
        self.site = self.workflow.executor_settings
        # SLURM's own requeue would delete the record of a job that had just finished.
        self.site.requeue, self.site.no_requeue = False, True
        super().__post_init__(test_mode)
        self.planned = self.workflow.globals["get_dag"]()
        self.retrying: dict[Step, Retrying] = {}
        self.seen_ended: set[str] = set()
        if self.site.gpus and os.environ.get("LORELAB_DEVICE") != "cpu":
            self.warn_of_cpu_build()
        if (inherited := read_queue()) is None:
            raise WorkflowError(
                "squeue gives no answer. Use --profile slurm on a login node of a SLURM cluster."
            )
        self.inherited = inherited

    def run_job(self, job: Any) -> None:
        try:
            self.start(job)
        except Exception as error:
            # This runs in a thread, where an exception would leave the workflow waiting.
            self.report_job_error(SubmittedJobInfo(job), msg=f"Cannot submit: {error!r}. ")

    def start(self, job: Any) -> None:
        step = job.params.step
        self.set_request(job)
        if earlier := live_job(step, self.inherited):
            self.logger.info(f"Job {earlier.id} of an earlier controller has {step.folder}.")
            attempt = last_attempt(step)
            if earlier.state == "RUNNING" and attempt and attempt.fingerprint != step.fingerprint:
                subprocess.run(["scancel", earlier.id], check=False)
            self.report_job_submission(SubmittedJobInfo(job, earlier.id, aux={}))
        elif self.planned.has_finished_since(step):
            self.report_job_success(SubmittedJobInfo(job))
        else:
            self.submit(job)

    def set_request(self, job: Any) -> None:
        """Fill in whatever `--set-resources` has left open."""
        site, resources, step = self.site, job.resources, job.params.step
        needs = step.needs(resources.get("gpu", site.gpus), site.cpus)
        runtime = resources.get("runtime") or min(needs.minutes, site.most_minutes)
        request = {
            "gpu": needs.gpus,
            "gpu_model": site.gpu_type if needs.gpus else None,
            "slurm_partition": (needs.gpus and site.gpu_partition) or site.partition,
            "slurm_account": site.account,
            "nodes": 1,
            "cpus_per_task": needs.cpus,
            "mem_mb": needs.mem_mb,
            "runtime": runtime,
        }
        for name, value in request.items():
            if resources.get(name) is None:
                setattr(resources, name, value)
        warning = f"--signal=URG@{min(WARNING_SECONDS, runtime * 60 // 4)}"
        resources.slurm_extra = f"{warning} {resources.get('slurm_extra', '')}"
        self.retrying[step] = Retrying(step, resources.mem_mb, runtime, site.most_minutes)

    def submit(self, job: Any) -> None:
        retrying = self.retrying[job.params.step]
        job.resources.mem_mb, job.resources.runtime = retrying.mem_mb, retrying.minutes
        forget_attempt(job.params.step)
        super().run_job(job)
        self.next_seconds_between_status_checks = QUICKEST_POLL

    def get_account_arg(self, job: Any) -> Iterator[str]:
        # The plugin checks or guesses the account with tools that need accounting.
        account = job.resources.get("slurm_account")
        yield f"-A {shlex.quote(str(account))}" if account else ""

    def additional_general_args(self) -> list[str]:
        return []

    def get_python_executable(self) -> str:
        return shlex.quote(sys.executable)

    def format_job_exec(self, job: Any) -> str:
        """Write the job's command. One job step under srun, since SLURM warns only those."""
        cpus, gpus = int(job.resources.cpus_per_task), int(job.resources.gpu)
        launch = f"exec srun --ntasks=1 --cpus-per-task={cpus} env LORELAB_GPUS={gpus}"
        command = f"{launch} {super().format_job_exec(job)} --cores {cpus}"
        # The plugin puts this between double quotes, and escapes only those.
        return re.sub(r"[$`\\]", r"\\\g<0>", command)

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        pause = QUICKEST_POLL
        if active_jobs:
            pause = min(1.2 * self.next_seconds_between_status_checks, SLOWEST_POLL)
        self.next_seconds_between_status_checks = pause
        queue = read_queue() if active_jobs else None
        states = {job.id: job.state for job in queue or ()}
        for info in active_jobs:
            # SLURM forgets a job some minutes after its end.
            state = states.get(info.external_jobid, "UNKNOWN")
            if queue is None or state not in {*ENDED, "UNKNOWN"} or not self.settle(info, state):
                yield info

    def settle(self, info: Any, state: str) -> bool:
        """Deal with an ended job. The step's record decides, whatever SLURM says."""
        step, log = info.job.params.step, info.aux.get("slurm_logfile")
        if self.planned.has_finished_since(step):
            self.next_seconds_between_status_checks = QUICKEST_POLL
            if log and not self.site.keep_successful_logs:
                log.unlink(missing_ok=True)
            self.report_job_success(info)
        elif info.external_jobid not in self.seen_ended:
            # A shared file system may show the record late, so look once more.
            self.seen_ended.add(info.external_jobid)
            return False
        elif cause := self.retrying[step].give_up(state):
            note_attempt(step, cause, log=str(log or ""))
            self.report_job_error(info, msg=f"{cause} ", aux_logs=[str(log)] if log else [])
        else:
            ending = "ran out of time" if out_of_time(step, state) else f"ended as {state}"
            self.logger.info(f"Job {info.external_jobid} {ending}. {step.folder} goes on.")
            self.submit(info.job)
        return True

    def warn_of_cpu_build(self) -> None:
        if (version := metadata.version("torch")).endswith("+cpu"):
            self.logger.warning(
                f"torch {version} cannot use a GPU, so training jobs will fail. Install a CUDA "
                "build, or set lorelab-gpus to 0 in slurm/config.yaml."
            )
