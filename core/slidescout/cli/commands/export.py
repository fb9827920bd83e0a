from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    QUPATH = "qupath"
    ASAP = "asap"
    OME_TIFF = "ome-tiff"


def command(
    run: Annotated[
        Path, typer.Argument(metavar="DIR", help="A run's folder, or one slide's within it.")
    ],
    formats: Annotated[
        list[Format] | None, typer.Option("--format", help="Write only this. It may be repeated.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For a folder a slide. [default: beside its results]"),
    ] = None,
) -> None:
    """Write a run's tiles for QuPath, outlines for ASAP and maps as OME-TIFF."""
    from slidescout_contracts import SlidescoutError

    from ...cohorts.own_files import OwnFiles
    from ...evaluation.cases import read_run
    from ...outputs.exports import exported_files

    failed = False
    for case in read_run(run):
        target = OwnFiles(out / case.folder.resolve().name if out else case.folder)
        try:
            files = exported_files(case, formats or [*Format])
            with target.held():
                target.write(files, alone=False)
        except SlidescoutError as error:
            typer.echo(f"Error: {error}", err=True)
            failed = True
        else:
            typer.echo(f"{target.folder}: {', '.join(files) or 'nothing of that format'}")
    if failed:
        raise typer.Exit(1)
