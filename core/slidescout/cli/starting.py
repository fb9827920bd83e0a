"""What a run does first, before any large library is loaded."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ..cohorts.process import WorkerProcess


@contextmanager
def head_start(wanted: bool = True) -> Iterator[WorkerProcess | None]:
    """Start the first worker, and let SIGTERM end the run as tidily as Ctrl-C does."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            stack.callback(signal.signal, signal.SIGTERM, earlier)
        process = WorkerProcess() if wanted else None
        if process:
            stack.callback(process.stop)
        yield process
