"""One slide of a cohort: analysed and stored, or recorded as failed."""

from pathlib import Path

from slidescout_contracts import SlidescoutError

from ..engine.looking import Progress
from ..engine.pipeline import Pipeline
from ..engine.record import Record
from .folder import ResultsFolder


def run_slide(
    slide: Path, pipeline: Pipeline, folder: ResultsFolder, progress: Progress | None = None
) -> Record:
    try:
        return folder.add(pipeline.analyse(slide, progress))
    except SlidescoutError as error:
        cause = " ".join(str(error).splitlines())
        message = cause if slide.name in cause else f"{slide}: {cause}"
        return folder.add_failure(slide, message, pipeline.provenance)
