from pathlib import Path
from typing import Annotated

import typer

from ..options import Assignments, DeviceOption, MppOption, OverwriteOption, SeedOption, given


def command(
    slides: Annotated[list[Path], typer.Argument(metavar="SLIDE_OR_DIR...", show_default=False)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    config: Annotated[
        str | None, typer.Option(help="A YAML file or a recipe. [default: colorectal]")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A model folder, hf:owner/repo or crc-starter.")
    ] = None,
    sampler: Annotated[str | None, typer.Option(help="One of those in `plugins`.")] = None,
    annotations: Annotated[
        Path | None, typer.Option(help="A file or folder, for plugins that need annotations.")
    ] = None,
    mpp: MppOption = None,
    device: DeviceOption = None,
    precision: Annotated[
        str | None,
        typer.Option(metavar="auto|fp32|fp16|int8", help="auto takes the fastest checked graph."),
    ] = None,
    seed: SeedOption = None,
    assignments: Assignments = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Turn slides into heatmaps, outlines and tumour-stroma ratios."""
    from ...config.layers import parse_assignments
    from ...config.run import load_config
    from ..running import run_cohort

    flags = given(
        model=model,
        sampler=sampler,
        annotations=annotations,
        mpp=mpp,
        device=device,
        precision=precision,
        seed=seed,
    )
    settings = load_config(config, flags, *parse_assignments(assignments or []))
    run_cohort(slides, settings, out, overwrite)
