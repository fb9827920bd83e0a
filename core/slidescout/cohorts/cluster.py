"""The crew on a dask.distributed cluster, whose machines all see the same files."""

import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from slidescout_contracts import ConfigError, ModelError

from ..engine.entry import Entry
from ..engine.progress import NoProgress, Watcher
from ..engine.record import Provenance
from .folder import ResultsFolder
from .jobs import STALL_SECONDS, Job, Outcome, Ready
from .slide_run import record_failure
from .worker import Worker

_CONNECT_SECONDS = 10
_RELEASE_SECONDS = 2


class Cluster:
    """Each Dask worker keeps one worker process, so a crash or a hang costs it only that.

    When a Dask worker itself dies, the scheduler hands its slides to another.
    """

    def __init__(self, address: str, stall_seconds: float = STALL_SECONDS) -> None:
        try:
            import distributed
        except ImportError as error:
            raise ConfigError(
                '--scheduler needs Dask. In the checkout, run: pip install ".[cluster]"'
            ) from error
        self._dask: Any = distributed
        self._address, self._stall_seconds = address, stall_seconds
        self._run_id = uuid.uuid4().hex
        self._client: Any = None

    def start(self, job: Job) -> Ready:
        try:
            self._client = self._dask.Client(
                self._address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise ConfigError(
                f"--scheduler {self._address}: no Dask scheduler answers there. Check the "
                "address, such as tcp://host:8786."
            ) from error
        self._job = job
        try:
            self._ready: Ready = self._submit(_start).result()
        except self._dask.KilledWorker as error:
            raise ModelError(
                f"{job.config.model}: each Dask worker died loading it. See the workers' logs."
            ) from error
        return self._ready

    def run(self, entries: Sequence[Entry], watch: Watcher) -> Iterator[Outcome]:
        run = self._ready.provenance
        waiting = {self._submit(_run, entry, run): entry for entry in entries}
        for future in self._dask.as_completed([*waiting], loop=self._client.loop):
            entry = waiting.pop(future)
            try:
                yield future.result()
            except self._dask.KilledWorker:
                cause = "each Dask worker that took it died. See the workers' logs, and run again."
                yield record_failure(entry, cause, run, ResultsFolder(self._job.out))
            except self._dask.client.FutureCancelledError as error:
                raise ConnectionError(
                    f"--scheduler {self._address}: the scheduler was lost. Run again to resume."
                ) from error
            future.release()

    def close(self) -> None:
        if self._client is not None:
            with suppress(Exception):  # A cluster that is gone has nothing to release.
                self._client.sync(self._release_all, callback_timeout=_RELEASE_SECONDS)
            with suppress(Exception):
                self._client.close(timeout=_RELEASE_SECONDS)

    async def _release_all(self) -> None:
        await self._client.run(_release, self._run_id, on_error="ignore")

    def _submit(self, task: Any, *arguments: Any) -> Any:
        shared = (self._run_id, self._job, self._stall_seconds)
        return self._client.submit(task, *shared, *arguments, pure=False)


# All below runs on the Dask workers.

_workers: dict[str, Worker] = {}
_released: set[str] = set()
_turn = threading.Lock()


def _start(run_id: str, job: Job, stall_seconds: float) -> Ready:
    with _turn:
        return _worker(run_id, job, stall_seconds).start()


def _run(run_id: str, job: Job, stall_seconds: float, entry: Entry, run: Provenance) -> Outcome:
    with _turn:
        return _worker(run_id, job, stall_seconds).run(entry, run, NoProgress())


def _release(run_id: str) -> None:
    _released.add(run_id)
    if worker := _workers.pop(run_id, None):
        worker.close()


def _worker(run_id: str, job: Job, stall_seconds: float) -> Worker:
    """One at a time, so that two models never share a GPU, even if a run left without a word."""
    if run_id in _released:
        raise ConfigError("The run has ended.")
    if run_id not in _workers:
        while _workers:
            _workers.popitem()[1].close()
    return _workers.setdefault(run_id, Worker(job, stall_seconds))
