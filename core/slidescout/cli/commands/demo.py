from pathlib import Path
from typing import Annotated

import typer

from ..options import DeviceOption, given

SLIDE_FILE = "synthetic-demo.tiff"


def command(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the slide and its results.")
    ] = Path("results"),
    device: DeviceOption = None,
) -> None:
    """Draw a synthetic slide and run on it, offline."""
    from ..starting import head_start

    with head_start() as process:
        from ...config.run import load_config
        from ...demo.slide import draw_demo_slide
        from ..running import choose_crew, run_at_terminal

        config, slide = load_config(None, given(device=device)), out / SLIDE_FILE
        if not slide.exists():
            typer.echo(f"Drawing {slide}: a synthetic slide, with no real tissue in it.")
            draw_demo_slide(slide)
        run_at_terminal([slide], config, out, choose_crew(process))
