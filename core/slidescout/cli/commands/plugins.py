from typing import Annotated

import typer


def command(
    name: Annotated[str | None, typer.Argument(help="Show only this plugin or kind.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the options' JSON schemas.")
    ] = False,
) -> None:
    """List the installed plugins and their options."""
    from ...registry import Registry
    from ..catalogue import catalogue, print_catalogue

    registry = Registry.installed()
    print_catalogue(catalogue(registry, name), as_json)
    for source, cause in registry.failures.items():
        typer.echo(f"{source} failed to load ({cause}). Repair or uninstall it.", err=True)
