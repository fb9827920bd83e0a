import json
from typing import Annotated

import typer


def command(
    name: Annotated[str | None, typer.Argument(help="Explain this plugin or kind.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the options' JSON schemas.")
    ] = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print the reference of every option.")
    ] = False,
) -> None:
    """List the installed plugins and their options."""
    from ...registry import Registry
    from ..catalogue import catalogue, listing
    from ..reference import plugins_page

    found = catalogue(Registry.installed(), name)
    if as_json:
        typer.echo(json.dumps(found.schemas, indent=2))
    else:
        typer.echo(plugins_page(found) if markdown else listing(found, in_full=name is not None))
    for problem in found.problems:
        typer.echo(problem, err=True)
