from pathlib import Path
from typing import Annotated

import typer


def command(
    slide: Annotated[Path, typer.Argument(help="A slide file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show a slide's size, scale, levels and reader."""
    import json
    from dataclasses import asdict

    from ...slides.slide import open_slide

    with open_slide(slide) as opened:
        info = opened.info
    if as_json:
        typer.echo(json.dumps(asdict(info), indent=2))
        return
    scale = f"{info.mpp:g} µm/px" if info.mpp else "unknown"
    typer.echo(f"width    {info.width} px")
    typer.echo(f"height   {info.height} px")
    typer.echo(f"mpp      {scale} ({info.mpp_source})")
    typer.echo(f"reader   {info.reader}")
    for index, level in enumerate(info.levels):
        typer.echo(
            f"level {index:<2} {level.width} x {level.height}, downsample {level.downsample:g}"
        )
