"""`lorelab run`: Snakemake, with its output in a log and the progress in its place."""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lorelab.cli.options import with_one_configfile_option
from lorelab.cli.progress import Progress
from lorelab.experiment import announcement
from lorelab.pipeline.controller import FOR_THE_USER
from lorelab.pipeline.home import workflow_home

LOGS = Path(".snakemake/lorelab/logs")
PASSED_ON = (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)
PR_SET_PDEATHSIG, LAST_LINES = 1, 15


def run_workflow(arguments: Sequence[str], verbose: bool) -> int:
    """Return Snakemake's exit status."""
    placed = any(argument.startswith(("--profile", "-c", "--cores")) for argument in arguments)
    command = [sys.executable, "-m", "snakemake", *with_one_configfile_option(arguments)]
    command += ["--snakefile", str(workflow_home() / "Snakefile")] + ["--cores", "all"] * (
        not placed
    )
    if verbose or not os.access(".", os.W_OK):
        os.execv(sys.executable, command)
    LOGS.mkdir(parents=True, exist_ok=True)
    log = LOGS / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.getpid()}.log"
    with tempfile.TemporaryDirectory() as folder, log.open("wb") as errors:
        note = Path(folder, "announcement")
        environment = os.environ | {announcement.VARIABLE: str(note)}
        snakemake = subprocess.Popen(
            command, stderr=errors, env=environment, preexec_fn=end_with_us
        )
        pass_signals_on(snakemake, log)
        with log.open(encoding="utf-8", errors="replace") as lines:
            others: list[str] = []

            def has_ended(patience: float) -> bool:
                with suppress(subprocess.TimeoutExpired):
                    snakemake.wait(patience)
                for line in lines:
                    if line.startswith(FOR_THE_USER):
                        print(line, end="", file=sys.stderr)
                    else:
                        others.append(line)
                return snakemake.returncode is not None

            while not has_ended(0.2) and not note.exists():
                pass
            if not note.exists():  # it has started nothing, as with `-n` or a wrong config
                print(*others, sep="", end="", file=sys.stderr)
                return status_of(snakemake)
            progress = Progress(pickle.loads(note.read_bytes()), log)
            progress.follow(has_ended)
    if not progress.conclude(failed=bool(snakemake.returncode)):
        print(*others[-LAST_LINES:], f"The whole log is {log}.", sep="", file=sys.stderr)
    return status_of(snakemake)


def status_of(process: subprocess.Popen) -> int:
    """Give an end by a signal the status that a shell would."""
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def end_with_us() -> None:
    """Killing `lorelab run` must end the controller too."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def pass_signals_on(snakemake: subprocess.Popen, log: Path) -> None:
    def interrupt(*_: object) -> None:
        # A terminal's Ctrl-C reaches Snakemake by itself, and a second one would cut saving short.
        time.sleep(2)
        if b"Terminating processes" not in log.read_bytes():
            snakemake.send_signal(signal.SIGINT)

    for number in (each for each in PASSED_ON if signal.getsignal(each) != signal.SIG_IGN):
        signal.signal(number, lambda received, _: snakemake.send_signal(received))
    signal.signal(signal.SIGINT, interrupt)
