"""`slidescout study`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..options import Assignments, DeviceOption, given

if TYPE_CHECKING:
    from slidescout_contracts import Table


def command(
    config: Annotated[Path, typer.Argument(metavar="CONFIG", help="The study's YAML file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the tables and all the work.")],
    check: Annotated[
        bool, typer.Option("--check", help="Check the config and list the cells, but run nothing.")
    ] = False,
    device: DeviceOption = None,
    workers: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Processes that run slides, as for `run`."),
    ] = None,
    assignments: Assignments = None,
) -> None:
    """Run a grid of settings over a cohort, and compare them in tables and plots.

    Repeat the command to resume it. Work that a change of config does not touch is kept.
    """
    from ...config.layers import parse_assignments
    from ...studies.config import load_study
    from ...studies.running import RESULTS_FILE, Plan, Study
    from ..progress import bar_on, new_display
    from ..running import choose_crew

    plan = Plan(load_study(config, given(device=device), *parse_assignments(assignments or [])))
    split = plan.split()
    parts = {"for patches": split.patches, "for the forest": split.forest, "to test": split.test}
    typer.echo(f"Slides: {', '.join(f'{len(it)} {use}' for use, it in parts.items() if it)}.")
    if check:
        for cell in plan.cells:
            typer.echo(cell.name)
        return

    with new_display() as display:
        new_crew, tell = partial(choose_crew, None, workers), partial(typer.echo, file=sys.stdout)
        study = Study(plan, split, out, new_crew, tell, partial(bar_on, display))
        errors = study.run()
    for name, table in study.tables().items():
        _show(name, table)
    for error in errors:
        typer.echo(f"Error: {error}", err=True)
    typer.echo(f"Wrote {out / RESULTS_FILE}")
    if errors:
        raise typer.Exit(1)


def _show(name: str, table: Table) -> None:
    from ...evaluation.wording import shown

    lines = [list(table.columns), *([shown(cell, none="-") for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    typer.echo(f"\n{name}")
    for line in lines:
        typer.echo("  ".join(map(str.rjust, line, widths, strict=True)))
