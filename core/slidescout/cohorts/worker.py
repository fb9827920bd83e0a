"""Runs slides in a process of their own, which is replaced when a slide takes it down."""

import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import slidescout_contracts
from slidescout_contracts import ModelError

from ..engine.entry import Entry
from ..engine.progress import NoProgress, Progress
from ..engine.record import Provenance
from ..engine.sameness import differences
from .folder import ResultsFolder
from .jobs import Job, Outcome, Ready
from .process import WorkerLostError, WorkerProcess
from .slide_run import record_failure


class Worker:
    def __init__(
        self,
        job: Job,
        stall_seconds: float,
        environment: Mapping[str, str] | None = None,
        cores: Sequence[int] = (),
        process: WorkerProcess | None = None,
    ) -> None:
        """`process` is one that was started early, and has been told nothing yet."""
        self._job, self._stall_seconds = job, stall_seconds
        self._environment, self._cores = environment, cores
        self._process = process
        self._ready: Ready | None = None
        self._closed, self._closing = False, threading.Lock()

    def start(self) -> Ready:
        try:
            return self._loaded()
        except WorkerLostError as error:
            raise ModelError(f"{self._job.config.model}: did not load: {error}") from error

    def run(self, entry: Entry, run: Provenance, progress: Progress) -> Outcome:
        """`run` is how the run's first worker makes results, and so how this one must."""
        try:
            if changed := differences(run, self._loaded().provenance):
                raise ModelError(
                    f"The workers differ in {', '.join(changed)}. Give all the same model and "
                    "files, and name a --device and --precision that all have."
                )
            reply = self._ask({"entry": entry.model_dump()}, progress, self._stall_seconds)
        except WorkerLostError as error:
            if self._closed:
                raise
            results = ResultsFolder(self._job.directory / self._job.out)
            return record_failure(entry, str(error), run, results)
        outcome = Outcome.model_validate(reply)
        if outcome.spoils_worker and self._process:
            self._process.stop()
        return outcome

    def pin(self, cores: Sequence[int]) -> None:
        """Keep the threads that it starts from now on to these cores, if there are any."""
        self._cores = cores
        if cores and self._process:
            with suppress(ProcessLookupError):
                os.sched_setaffinity(self._process.pid, cores)

    def close(self) -> None:
        """Any thread may call this, and so end the slide in hand."""
        with self._closing:
            self._closed = True
            if self._process:
                self._process.stop()

    def _loaded(self) -> Ready:
        with self._closing:
            if self._closed:
                raise WorkerLostError("the run was stopped.")
            if not (self._process and self._process.is_alive):
                self._process, self._ready = WorkerProcess(self._environment), None
        if self._ready is None:
            self.pin(self._cores)
            # With no time limit: a download or a TensorRT build shows no progress.
            reply = self._ask({"job": self._job.model_dump()}, NoProgress(), float("inf"))
            self._ready = Ready.model_validate(reply)
        return self._ready

    def _ask(self, request: Mapping[str, Any], progress: Progress, stall_seconds: float) -> Any:
        assert self._process
        self._process.send(request)
        while True:
            match self._process.receive(stall_seconds):
                case {"expect": patches}:
                    progress.expect(patches)
                case {"advance": patches}:
                    progress.advance(patches)
                case {"done": answer}:
                    return answer
                case {"error": kind, "message": message}:
                    raise getattr(slidescout_contracts, kind)(message)
                case {"os_error": arguments}:
                    raise OSError(*arguments)
