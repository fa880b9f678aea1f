"""A job's first process. It runs the job's commands in turn, and passes signals on to them.

Under SLURM's default `proctrack/cgroup`, a signal to a job step reaches only this process.
"""

import signal
import subprocess
import sys
from contextlib import suppress

import psutil

PAUSE_SECONDS = 2


def signal_descendants(number: int) -> None:
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.send_signal(number)


def main(commands: list[str]) -> int:
    """A command that fails does not hold up the next. After a signal, no further one starts."""
    received: list[int] = []

    def pass_on(number: int, _frame: object) -> None:
        received.append(number)
        signal_descendants(number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGURG):
        signal.signal(number, pass_on)
    failed = False
    for command in commands:
        if received:
            return 1
        process = subprocess.Popen(f"exec {command}", shell=True)
        while process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(PAUSE_SECONDS)
            # A trainer that was still starting has missed the first request.
            if received:
                signal_descendants(signal.SIGURG)
        failed |= bool(process.returncode)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
