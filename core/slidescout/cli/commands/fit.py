"""`slidescout fit`."""

from pathlib import Path
from typing import Annotated

import typer

from ..options import Assignments, FitSeedOption


def command(
    tables: Annotated[
        list[Path],
        typer.Argument(
            metavar="FEATURES.csv...",
            help="Tables with a `slide` or `name` column and numeric features, or runs' folders.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write the forest in.")],
    labels: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Slide names and their labels.")
    ] = None,
    label_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The tables' own column of labels.")
    ] = None,
    test: Annotated[
        list[Path] | None,
        typer.Option(metavar="FEATURES.csv", help="Other slides to score, and never learn from."),
    ] = None,
    reuse_training_slides: Annotated[
        bool,
        typer.Option("--reuse-training-slides", help="Allow slides that trained the patch model."),
    ] = False,
    seed: FitSeedOption = 0,
    assignments: Assignments = None,
) -> None:
    """Fit the random forest that turns a heatmap's features into a slide's verdict."""
    from ...config.layers import merge, parse_assignments
    from ...fitting.running import fit

    fit(
        tables,
        out,
        merge(*parse_assignments(assignments or [])),
        labels=labels,
        label_column=label_column,
        test=test or [],
        reuse_training_slides=reuse_training_slides,
        seed=seed,
        tell=typer.echo,
    )
    typer.echo(f"Wrote {out}")
