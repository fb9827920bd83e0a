"""One slide of a cohort: analysed and stored, or recorded as failed. Every crew comes here."""

import errno
from typing import TYPE_CHECKING

from slidescout_contracts import ModelError, PluginError, SlidescoutError

from ..engine.entry import Entry
from ..engine.progress import Progress
from ..engine.provenance import blank_record
from ..engine.record import Provenance
from .folder import ResultsFolder
from .jobs import Outcome

if TYPE_CHECKING:
    from ..engine.pipeline import Pipeline


def run_entry(
    entry: Entry,
    pipeline: Pipeline,
    results: ResultsFolder,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Outcome:
    """Only a full disk is raised, since no other slide could be stored either."""
    folder = results.slide(entry.name)
    try:
        analysis = pipeline.analyse(entry, progress, folder.predictions)
        return Outcome.of(folder.add(analysis, overwrite), reused_patches=analysis.replay.reused)
    except Exception as error:
        if is_full_disk(error):
            raise
        expected = isinstance(error, SlidescoutError | OSError)
        cause = (
            str(error) if expected else f"failed unexpectedly ({type(error).__name__}: {error})."
        )
        outcome = record_failure(entry, cause, pipeline.provenance, results)
        outcome.spoils_worker = isinstance(error, ModelError | PluginError) or not expected
        return outcome


def record_failure(entry: Entry, cause: str, run: Provenance, results: ResultsFolder) -> Outcome:
    cause = " ".join(cause.splitlines())
    record = blank_record(entry, run)
    record.error = cause if entry.path.name in cause else f"{entry.path}: {cause}"
    try:
        results.slide(entry.name).add_failure(record)
    except (SlidescoutError, OSError) as error:
        # Where even this cannot be written, the outcome still tells of the failure.
        if is_full_disk(error):
            raise
    return Outcome.of(record)


def is_full_disk(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
