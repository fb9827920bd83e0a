"""The crew of worker processes on this machine."""

import queue
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from ..engine.entry import Entry
from ..engine.progress import Watcher
from .hardware import VISIBLE_GPUS, share_of_cores, visible_gpus
from .jobs import STALL_SECONDS, Job, Outcome, Ready, titles
from .process import WorkerProcess
from .worker import Worker


class LocalWorkers:
    """By default one worker, or one for each GPU if the model runs on a GPU."""

    def __init__(
        self,
        count: int | None = None,
        stall_seconds: float = STALL_SECONDS,
        head_start: WorkerProcess | None = None,
    ) -> None:
        self._count, self._stall_seconds, self._head_start = count, stall_seconds, head_start
        self._workers: list[Worker] = []
        self._threads: ThreadPoolExecutor | None = None

    def start(self, job: Job) -> Ready:
        cores = share_of_cores(0, min(self._count or 1, job.slides))
        self._workers = [Worker(job, self._stall_seconds, None, cores, self._head_start)]
        self._job, self._ready = job, self._workers[0].start()
        return self._ready

    def run(self, entries: Sequence[Entry], watch: Watcher) -> Iterator[Outcome]:
        self._hire(len(entries))
        idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in self._workers:
            idle.put(worker)

        def run_one(entry: Entry, title: str) -> Outcome:
            worker = idle.get()
            try:
                with watch(title) as progress:
                    return worker.run(entry, self._ready.provenance, progress)
            finally:
                idle.put(worker)

        self._threads = threads = ThreadPoolExecutor(len(self._workers))
        tasks = zip(entries, titles(entries), strict=True)
        for future in as_completed(threads.submit(run_one, *task) for task in tasks):
            yield future.result()

    def close(self) -> None:
        if self._threads:
            self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def _hire(self, slides: int) -> None:
        on_gpu = self._ready.provenance.device == "cuda"
        gpus = visible_gpus() if on_gpu and slides > 1 else []
        count = min(self._count or len(gpus) or 1, slides)
        if gpus:
            # Only now is it known how many share the cores. Its reading threads are yet to start.
            self._workers[0].pin(share_of_cores(0, count))
        for number in range(1, count):
            environment = {VISIBLE_GPUS: gpus[number % len(gpus)]} if gpus else None
            cores = share_of_cores(number, count)
            self._workers.append(Worker(self._job, self._stall_seconds, environment, cores))
