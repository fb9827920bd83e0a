"""`slidescout evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from ..options import Assignments, given


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN_DIR", help="The --out folder of `run`.")],
    annotations: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A file, or a folder with one a slide. Repeatable."),
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Which slides hold tumour.")
    ] = None,
    ratios: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Each slide's true stroma_fraction.")
    ] = None,
    metric: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Give only this metric. Repeatable.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For the scores. [default: RUN_DIR/evaluation]"),
    ] = None,
    assignments: Assignments = None,
) -> None:
    """Score a run against outlines, labelled points, slide labels or ratios."""
    from ...config.layers import merge, parse_assignments
    from ...evaluation.cases import read_run
    from ...evaluation.files import SCORES_FILE, write_evaluation
    from ...evaluation.scoring import evaluate
    from ...evaluation.settings import EvaluationSettings
    from ...evaluation.wording import caveat_lines, listed, score_lines
    from ...validation import validate

    flags = given(annotations=annotations, labels=labels, ratios=ratios, only=metric)
    layers = merge(flags, *parse_assignments(assignments or []))
    evaluation = evaluate(read_run(run), validate(EvaluationSettings, layers, "evaluate"))
    out = out or run / "evaluation"
    write_evaluation(evaluation, out)

    for line in score_lines(evaluation):
        typer.echo(line)
    for line in caveat_lines(evaluation):
        typer.echo(line, err=True)
    if evaluation.not_in_run:
        typer.echo(f"In the truth, but not in the run: {listed(evaluation.not_in_run)}.", err=True)
    typer.echo(f"Wrote {out / SCORES_FILE}")
    if evaluation.failed:
        raise typer.Exit(1)
