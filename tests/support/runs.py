"""Tiny synthetic cohorts, runs of them, and ways to compare their results."""

import csv
import json
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import psutil

from .painted import paint
from .scenes import OTHER, STROMA, TUMOUR

ROWS, COLUMNS = 3, 24


def strip(path, seed=0, **options):
    """A slide that is all tissue. It is long and low, which makes its pictures cheap."""
    layout = np.random.default_rng(seed).choice([STROMA, TUMOUR, TUMOUR], (ROWS, COLUMNS))
    layout[:, -6:] = OTHER
    path.parent.mkdir(parents=True, exist_ok=True)
    return paint(path, layout, **options)


def strips(folder, names):
    return [strip(folder / f"{name}.tiff", seed) for seed, name in enumerate(names)]


def result(folder):
    return json.loads((folder / "result.json").read_text("utf-8"))


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def statuses(out):
    return {row["slide"]: row["status"] for row in rows(out / "summary.csv")}


def essence(out):
    """Every file, partial ones too, without what tells of time or of this very process."""
    files = {}
    for path in sorted(out.rglob("*")):
        if path.is_dir() or path.name == ".slidescout":
            continue
        content = path.read_bytes()
        if path.name == "result.json":
            content = json.loads(content)
            del content["timings"], content["provenance"]["versions"]
        elif path.name == "summary.csv":
            content = [row | {"seconds": None} for row in rows(path)]
        elif path.name == "report.html":
            content = content.rstrip().endswith(b"</html>")
        files[path.relative_to(out).as_posix()] = content
    return files


@contextmanager
def launch(*arguments):
    """`slidescout run` as a process of its own, which does not outlive the block."""
    command = [sys.executable, "-u", "-m", "slidescout", "run", *map(str, arguments)]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **output) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, seconds=300, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(pause)
    return found


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
