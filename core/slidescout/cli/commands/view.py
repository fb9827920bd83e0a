from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer


def command(
    run: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder of a run, or of one of its slides.")
    ],
    slides: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Where to look for moved slides. It may be repeated."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8642,
    host: Annotated[
        str, typer.Option(help="Where to listen. In a container, give 0.0.0.0.")
    ] = "127.0.0.1",
) -> None:
    """Browse a run's slides and overlays, from the whole slide down to cells."""
    from ...viewer.run_view import RunView
    from ...viewer.server import Viewer

    with Viewer(RunView(run, slides or ()), host, port) as viewer, suppress(KeyboardInterrupt):
        typer.echo(f"Open {viewer.url} in a browser. Ctrl+C stops the viewer.")
        viewer.serve_forever()
