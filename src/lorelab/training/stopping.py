"""Requests to stop: Ctrl-C, SIGTERM, and SIGURG, which is the scheduler's early warning."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# The warning reaches every process of a job. Those that do not handle SIGURG ignore it.
SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGURG)


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Turn the signals into a flag, so that the loop can save between two updates."""
    stop = threading.Event()
    signals = SIGNALS if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, lambda *_: stop.set()) for number in signals}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
