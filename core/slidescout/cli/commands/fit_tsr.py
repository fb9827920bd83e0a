"""`slidescout fit-tsr`."""

from pathlib import Path
from typing import Annotated

import typer

from ..options import Assignments, FitSeedOption, given


def command(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN_DIR...", help="The --out folders of `run`.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write the network in.")],
    ratios: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Each slide's true stroma_fraction.")
    ] = None,
    annotations: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="A folder of labelled points, one file a slide."),
    ] = None,
    seed: FitSeedOption = 0,
    assignments: Assignments = None,
) -> None:
    """Train the network that estimates the stroma fraction from each box's class counts."""
    from ...config.layers import merge, parse_assignments
    from ...fitting.from_runs import fit_to_runs

    flags = given(ratios=ratios, annotations=annotations)
    fit_to_runs(runs, out, merge(flags, *parse_assignments(assignments or [])), seed, typer.echo)
    typer.echo(f"Wrote {out}. Use it with: slidescout run ... --set aggregators.tsr.network={out}")
