"""A job's first process. It runs the job's commands, and passes signals on to them.

Under SLURM's default `proctrack/cgroup`, a signal to a job step reaches only this process.
"""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil

PAUSE_SECONDS = 2


def signal_descendants(number: int) -> None:
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.send_signal(number)


def main(at_once: int, commands: list[str]) -> int:
    """A command that fails does not hold up the next. After a signal, no further one starts."""
    received: list[int] = []

    def pass_on(number: int, _frame: object) -> None:
        received.append(number)
        signal_descendants(number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGURG):
        signal.signal(number, pass_on)

    def run(command: str) -> int:
        return 1 if received else subprocess.call(f"exec {command}", shell=True)

    with ThreadPoolExecutor(at_once) as pool:
        runs = [pool.submit(run, command) for command in commands]
        while wait(runs, PAUSE_SECONDS).not_done:
            # A trainer that was still starting has missed the first request.
            if received:
                signal_descendants(signal.SIGURG)
    return int(any(each.result() for each in runs))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
