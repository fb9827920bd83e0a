from typing import Annotated

import typer


def command(
    name: Annotated[str | None, typer.Argument(help="Explain this plugin or kind.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the options' JSON schemas.")
    ] = False,
) -> None:
    """List the installed plugins and their options."""
    from ...registry import Registry
    from ..catalogue import catalogue, print_catalogue

    print_catalogue(catalogue(Registry.installed(), name), as_json, in_full=name is not None)
