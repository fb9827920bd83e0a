"""Runs a cohort at the terminal."""

from collections.abc import Sequence
from pathlib import Path

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from slidescout_contracts import ConfigError

from ..cohorts.folder import INDEX_FILE, ResultsFolder
from ..cohorts.running import run_slide
from ..config.run import RunConfig
from ..engine.pipeline import Pipeline
from ..engine.record import Record
from ..outputs.summary import figure_labels
from ..slides.names import find_slides
from .progress import ProgressBar


def run_cohort(paths: Sequence[Path], config: RunConfig, out: Path, overwrite: bool) -> None:
    slides = list(dict.fromkeys(find_slides(paths)))
    if not slides:
        raise ConfigError(f"{paths[0]}: holds no slides. Name a slide, or a folder of slides.")
    pipeline, folder = Pipeline(config), ResultsFolder(out)
    folder.reserve(slides, pipeline.provenance, overwrite)
    runtime = pipeline.model.runtime
    typer.echo(f"Running {config.model} on {runtime.device} in {runtime.precision}.")
    for note in runtime.notes:
        typer.echo(note, err=True)

    records = []
    for number, slide in enumerate(slides, 1):
        with ProgressBar(f"{number}/{len(slides)} {slide.name}") as progress:
            records.append(run_slide(slide, pipeline, folder, progress))
        if records[-1].error:
            typer.echo(f"Error: {records[-1].error}", err=True)
    folder.summarise()

    if any(record.status != "failed" for record in records):
        Console().print(_closing_table(records))
        typer.echo(f"Open {out / INDEX_FILE}")
    if any(record.status == "failed" for record in records):
        raise typer.Exit(1)


def _closing_table(records: Sequence[Record]) -> Table:
    labels = figure_labels(records)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("Slide", "Patches", *labels.values()):
        table.add_column(Text(heading), overflow="fold")
    for record in records:
        texts = {figure.column: figure.text for figure in record.figures}
        patches = f"{record.patches:,}" if record.status == "ok" else record.status
        cells = [record.slide.name, patches, *(texts.get(column, "") for column in labels)]
        table.add_row(*map(Text, cells))
    return table
