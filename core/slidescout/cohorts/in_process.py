"""The crew of one, with no shelter from a crash or a hang."""

from collections.abc import Iterator, Sequence

from ..engine.entry import Entry
from ..engine.pipeline import Pipeline
from ..engine.progress import Progress, Watcher
from ..registry import Registry
from .folder import ResultsFolder
from .jobs import Job, Outcome, Ready, titles
from .slide_run import run_entry


class InProcess:
    def __init__(self, registry: Registry | None = None) -> None:
        self._registry = registry

    def start(self, job: Job) -> Ready:
        self._job, self._pipeline = job, Pipeline(job.config, self._registry)
        notes = [*self._pipeline.model.runtime.notes]
        return Ready(provenance=self._pipeline.provenance, notes=notes)

    def run(self, entries: Sequence[Entry], watch: Watcher) -> Iterator[Outcome]:
        for entry, title in zip(entries, titles(entries), strict=True):
            with watch(title) as progress:
                outcome = self.run_one(entry, progress)
            yield outcome

    def run_one(self, entry: Entry, progress: Progress) -> Outcome:
        results = ResultsFolder(self._job.out)
        return run_entry(entry, self._pipeline, results, self._job.overwrite, progress)

    def close(self) -> None:
        pass
