"""Runs a command, and measures its time and its memory."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event

import psutil

_SAMPLE_SECONDS = 1
# Each tool picks its own threads and keeps its bytecode, whatever the shell says.
_ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.endswith(("_NUM_THREADS", "DONTWRITEBYTECODE"))
}


def measure(command: list, log: Path) -> tuple[float, int]:
    """The command's seconds, and the most bytes that it and its children held at once."""
    ended = Event()
    with log.open("w") as output, ThreadPoolExecutor(1) as watcher:
        start = time.perf_counter()
        process = subprocess.Popen(
            [*map(str, command)], stdout=output, stderr=subprocess.STDOUT, env=_ENVIRONMENT
        )
        peak = watcher.submit(_peak, process.pid, ended)
        try:
            status = process.wait()
        finally:
            ended.set()
        seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"A command ended with status {status}. See {log}.")
    return seconds, peak.result()


def _peak(pid: int, ended: Event) -> int:
    peak = 0
    while not ended.wait(_SAMPLE_SECONDS):
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, _held(psutil.Process(pid)))
    return peak


def _held(root: psutil.Process) -> int:
    """PSS counts once what forked workers share, but discounts what unrelated processes map too."""
    resident = root.memory_info().rss
    if not (children := root.children(recursive=True)):
        return resident
    return max(resident, sum(each.memory_full_info().pss for each in (root, *children)))
