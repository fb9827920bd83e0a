"""`slidescout extract`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..options import Assignments, DeviceOption, MppOption, SeedOption, given

if TYPE_CHECKING:
    from ...extraction.report import Report


def command(
    slides: Annotated[
        list[Path], typer.Argument(metavar="SLIDE_OR_DIR...", help="Slides, or folders of slides.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The patch set to write.")],
    annotations: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A file, or a folder with one for each slide."),
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Each slide's label and patient.")
    ] = None,
    sampler: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One of those in `plugins`. [default: informed]"),
    ] = None,
    patch_px: Annotated[
        int | None, typer.Option(metavar="PX", help="The patches' side. [default: 224]")
    ] = None,
    patch_mpp: Annotated[
        float | None, typer.Option(metavar="X", help="The patches' µm/px. [default: 0.5]")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="MODEL", help="For adaptive samplers and --keep.")
    ] = None,
    keep: Annotated[
        str | None,
        typer.Option(
            metavar="all|false-positives|tumour-calls",
            help="Store all that is sampled, hard negatives, or a second stage's training set.",
        ),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="YAML", help="A YAML file of settings.")
    ] = None,
    mpp: MppOption = None,
    device: DeviceOption = None,
    seed: SeedOption = None,
    assignments: Assignments = None,
) -> None:
    """Turn slides and annotations into a patch set to train on."""
    from ...config.layers import merge, parse_assignments, read_yaml
    from ...extraction.extracting import extract
    from ...extraction.settings import ExtractSettings
    from ...validation import validate
    from ..progress import lone_bar

    flags = given(
        annotations=annotations,
        labels=labels,
        sampler=sampler,
        patch_px=patch_px,
        patch_mpp=patch_mpp,
        model=model,
        keep=keep,
        mpp=mpp,
        device=device,
        seed=seed,
    )
    layers = read_yaml(config) if config else {}, flags, *parse_assignments(assignments or [])
    settings = validate(ExtractSettings, merge(*layers), str(config or "extract"))
    report = extract(slides, out, settings, watch=lone_bar)
    _show(report)
    typer.echo(f"Wrote {report.patches.total():,} patches to {out}")
    if report.failures:
        raise typer.Exit(1)


def _show(report: Report) -> None:
    if runtime := report.runtime:
        typer.echo(f"The model ran on {runtime.device} in {runtime.precision}.")
    for line in (*(runtime.notes if runtime else ()), *report.note_lines()):
        typer.echo(line, err=True)
    for failure in report.failures:
        typer.echo(f"Error: {failure}", err=True)
    if report.unreadable_patches:
        typer.echo(f"Left out {report.unreadable_patches:,} unreadable patches.", err=True)
    width = max(map(len, ["class", *report.patches]))
    typer.echo(f"{'class':{width}}  {'patches':>9}  {'share':>6}  slides")
    for name, count in sorted(report.patches.items()):
        share = count / report.patches.total()
        typer.echo(f"{name:{width}}  {count:9,}  {share:6.1%}  {report.slides[name]:6,}")
