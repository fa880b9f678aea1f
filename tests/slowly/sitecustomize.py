"""With this folder on PYTHONPATH, training crawls for as long as a file called `slow` exists.
A test can then strike in the middle of a run without burning CPU time."""

import sys
import time
from pathlib import Path


def pause(event, arguments):
    appending = event == "open" and arguments[1] == "a" and str(arguments[0]).endswith("log.jsonl")
    if appending and Path("slow").exists():
        time.sleep(2)


sys.addaudithook(pause)
