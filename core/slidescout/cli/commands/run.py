from pathlib import Path
from typing import Annotated

import typer

from ..options import Assignments, DeviceOption, MppOption, OverwriteOption, SeedOption, given


def command(
    slides: Annotated[
        list[Path],
        typer.Argument(metavar="SLIDE_OR_DIR", help="Slides, folders, globs or manifests."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    config: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A YAML file or a recipe. [default: colorectal]"),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A model folder, hf:owner/repo or crc-starter."),
    ] = None,
    sampler: Annotated[
        str | None, typer.Option(metavar="NAME", help="One of those in `plugins`.")
    ] = None,
    annotations: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A file or folder, for plugins that need annotations."),
    ] = None,
    mask: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="A file or folder of masks, in place of tissue detection."
        ),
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
    workers: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=1024,
            help="Slides at a time; 0 runs them in this process. [default: 1, or one a GPU]",
        ),
    ] = None,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Run part I of N, counted from 1.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    stall: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help="Fail a slide that makes no progress this long. [default: 600]"
        ),
    ] = None,
) -> None:
    """Turn slides into heatmaps, outlines and tumour-stroma ratios.

    Running again resumes.
    """
    from ..starting import head_start

    with head_start(scheduler is None and workers != 0) as process:
        from ...config.layers import parse_assignments
        from ...config.run import load_config
        from ..running import choose_crew, run_at_terminal

        flags = given(
            model=model,
            sampler=sampler,
            annotations=annotations,
            mask=mask,
            mpp=mpp,
            device=device,
            precision=precision,
            seed=seed,
        )
        settings = load_config(config, flags, *parse_assignments(assignments or []))
        crew = choose_crew(process, workers, scheduler, stall)
        run_at_terminal(slides, settings, out, crew, overwrite, shard)
