"""A worker process, and the lines of JSON that pass to and from it.

Only the standard library is imported here, so a command can start a worker first and let the two
processes load their libraries side by side. It is a new interpreter, never a fork: threads and
onnxruntime do not survive one.
"""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

_POLL_SECONDS = 0.5
_CHECK = "Check the file and the plugins"


class WorkerLostError(Exception):
    """The process died or hung. The message says how."""


class WorkerProcess:
    """It ends with the thread that made it, however that ends."""

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        paths = os.pathsep.join(str(Path(each).absolute()) for each in sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.child", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": paths, **(environment or {})},
            # Out of Ctrl-C's reach: the parent decides when it stops.
            start_new_session=True,
        )
        self.pid = self._process.pid
        self._running: str | None = None
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, message: Mapping[str, Any]) -> None:
        assert self._process.stdin
        # If the process is gone, `receive` says how.
        with suppress(BrokenPipeError, ValueError):
            self._process.stdin.write(encoded(message))
            self._process.stdin.flush()

    def receive(self, stall_seconds: float = float("inf")) -> dict[str, Any]:
        """The next message. Reading files counts as progress too, as in a long overview."""
        read, since = None, time.monotonic()
        while True:
            with suppress(queue.Empty):
                if not (line := self._lines.get(timeout=_POLL_SECONDS)):
                    self.stop()
                    raise self._lost(*_cause_of_death(self._process.returncode))
                if "running" not in (message := json.loads(line)):
                    return message
                self._running = message["running"]
                continue
            if read != (read := self._bytes_read()):
                since = time.monotonic()
            if time.monotonic() - since > stall_seconds:
                self.stop()
                cause = f"made no progress for {stall_seconds:g} s, and was stopped"
                raise self._lost(cause, f"{_CHECK}, or allow longer with --stall")

    def stop(self) -> None:
        if self.is_alive and sys.platform != "win32":
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
        self._process.kill()
        # One that is stuck on a dead mount cannot end, and must not hold up the rest.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.close()

    def _lost(self, cause: str, remedy: str) -> WorkerLostError:
        during = f" while the {self._running} was running" if self._running else ""
        return WorkerLostError(f"{cause}{during}. {remedy}.")

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                if line.endswith(b"\n"):
                    self._lines.put(line)
        self._lines.put(b"")

    def _bytes_read(self) -> str | None:
        try:
            return Path(f"/proc/{self.pid}/io").read_text().partition("\n")[0]
        except OSError:
            return None


def encoded(message: Mapping[str, Any]) -> bytes:
    return json.dumps(message, default=str).encode() + b"\n"


def _cause_of_death(status: int | None) -> tuple[str, str]:
    """And the remedy."""
    if status is None or status >= 0:
        return f"its worker ended with status {status}", _CHECK
    if -status == signal.SIGKILL:
        return "its worker was killed", "Memory may have run out: run again, with fewer --workers"
    return f"its worker crashed ({signal.strsignal(-status)})", _CHECK
