"""Watches a whole default run, workers included, from outside and from within."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from tests.support.painted import paint, small_layout
from tests.support.runs import statuses

AUDIT = """
import os, sys

def note(event, arguments):
    if event.startswith("socket.") and event != "socket.gethostname":
        log.write(f"{event}\\n")

log = open(os.environ["AUDIT_LOG"], "a", buffering=1)
log.write("watching\\n")
sys.addaudithook(note)
"""


def test_a_default_run_opens_no_socket_and_leaves_nothing_but_results(out, tmp_path):
    home, site, log = tmp_path / "home", tmp_path / "site", tmp_path / "log"
    home.mkdir(), site.mkdir()
    (site / "sitecustomize.py").write_text(AUDIT)
    # Nothing is inherited: the tests' own switch for telemetry must not do the product's work.
    environment = {"HOME": home, "TMPDIR": home, "PYTHONPATH": site, "AUDIT_LOG": log}
    slide = paint(tmp_path / "a.tiff", small_layout(), mpp=0.5)
    command = [sys.executable, "-m", "slidescout", "run", slide, "--out", out]

    native = []  # Python's hook does not see the sockets of native code.
    with subprocess.Popen(command, cwd=home, env=environment | {"PATH": os.defpath}) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                main = psutil.Process(process.pid)
                native += [it for each in (main, *main.children()) for it in each.net_connections()]
            time.sleep(0.05)

    assert statuses(out) == {"a": "ok"}
    assert (log.read_text().split(), native) == (["watching", "watching"], [])
    assert not [*home.iterdir()]
