"""Runs a cohort, taking up wherever an earlier run left off."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from slidescout_contracts import SlideError

from ..config.run import RunConfig
from ..engine.companions import require_annotated, unannotated
from ..engine.entry import Entry
from ..engine.method import Method
from ..engine.progress import Watcher, unwatched
from ..engine.provenance import blank_record
from ..engine.record import Provenance
from ..models import PluginHost
from ..registry import Registry
from .folder import ResultsFolder
from .jobs import Crew, Job, Outcome, Ready
from .listing import Shard, list_cohort
from .local import LocalWorkers
from .slide_run import is_full_disk


def run_cohort(
    sources: Sequence[Path],
    config: RunConfig,
    out: Path,
    *,
    overwrite: bool = False,
    shard: Shard | None = None,
    crew: Crew | None = None,
    registry: Registry | None = None,
    watch: Watcher = unwatched,
    tell: Callable[[Ready | Outcome], None] = lambda news: None,
) -> list[Outcome]:
    """One outcome for each slide of `sources`, which are files, folders, globs or manifests.

    A slide's failure is an outcome. A wrong call is raised, before any slide is opened.
    """
    with closing(crew or LocalWorkers()) as crew, _full_disk_explained(out):
        cohort = list_cohort(sources, config, registry)
        entries, results = (shard or Shard()).of(cohort), ResultsFolder(out)
        config = _knowing_of_annotations(config, cohort, registry)
        job = Job(
            config=config, out=out, overwrite=overwrite, directory=Path.cwd(), slides=len(entries)
        )
        ready = crew.start(job)
        # One missing slide among others is an outcome, but a slip of the keys leaves no trace.
        if not any(os.path.lexists(entry.path) for entry in cohort):
            raise SlideError(f"{cohort[0].path}: there is no such file. Check the path.")
        results.reserve()
        outcomes = _finished(entries, ready.provenance, results, overwrite)
        tell(ready)
        try:
            for outcome in crew.run([it for it in entries if it.name not in outcomes], watch):
                outcomes[outcome.name] = outcome
                tell(outcome)
        finally:
            crew.close()
            results.summarise()
    return [outcomes[entry.name] for entry in entries]


def _finished(
    entries: Sequence[Entry], run: Provenance, results: ResultsFolder, overwrite: bool
) -> dict[str, Outcome]:
    outcomes = {}
    for entry in entries:
        folder, wanted = results.slide(entry.name), blank_record(entry, run)
        if record := folder.finished(wanted, overwrite):
            folder.refresh(record, wanted)
            outcomes[entry.name] = Outcome.of(record, skipped=True)
    return outcomes


def _knowing_of_annotations(
    config: RunConfig, cohort: Sequence[Entry], registry: Registry | None
) -> RunConfig:
    """A manifest's annotations satisfy a plugin that needs some, as `--annotations` does."""
    listed = next((entry.annotation for entry in cohort if entry.annotation), None)
    if config.annotations or not listed:
        return config
    knowing = config.model_copy(update={"annotations": listed})
    if not unannotated(cohort):
        return knowing
    if Method(knowing, PluginHost(registry or Registry.installed())).needs_annotations:
        require_annotated(cohort)
    return config


@contextmanager
def _full_disk_explained(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not is_full_disk(error):
            raise
        raise OSError(
            f"{out}: the disk is full. Free some space and run again: finished slides are kept."
        ) from error
