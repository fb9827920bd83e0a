"""What a run does first, before any large library is loaded."""

import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from ..cohorts.process import WorkerProcess

_started: ContextVar[WorkerProcess | None] = ContextVar("started", default=None)


def will_need_a_worker(arguments: Sequence[str]) -> bool:
    """A guess, so that the worker need not wait for the parser. A wrong one costs only time."""
    otherwise = any(it.startswith(("--help", "--scheduler", "--workers")) for it in arguments)
    return [*arguments[:1]] == ["run"] and not otherwise


@contextmanager
def head_start(wanted: bool = True) -> Iterator[WorkerProcess | None]:
    """Start the first worker unless it runs already. SIGTERM then ends as tidily as Ctrl-C."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            stack.callback(signal.signal, signal.SIGTERM, earlier)
        if wanted and not _started.get():
            process = WorkerProcess()
            stack.callback(process.stop)
            stack.callback(_started.reset, _started.set(process))
        yield _started.get()
