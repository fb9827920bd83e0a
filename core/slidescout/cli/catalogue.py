"""Describes the installed plugins, from their options models."""

import json
from typing import Any, TypeAlias

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from slidescout_contracts import ConfigError

from ..registry import KINDS, Registry
from ..validation import suggest

Catalogue: TypeAlias = dict[str, dict[str, dict[str, Any]]]
"""The JSON schema of each plugin's options, by kind and name."""


def catalogue(registry: Registry, only: str | None = None) -> Catalogue:
    found: Catalogue = {}
    for kind in KINDS:
        for name in registry.names(kind):
            if only in (None, kind, f"{kind}s", name):
                schema = registry.plugin(kind, name).options.model_json_schema()
                found.setdefault(kind, {})[name] = schema
    if only and not found:
        known = {name for kind in KINDS for name in registry.names(kind)}
        raise ConfigError(f"There is no plugin named '{only}'. {suggest(only, known)}")
    return found


def print_catalogue(plugins: Catalogue, as_json: bool) -> None:
    if as_json:
        typer.echo(json.dumps(plugins, indent=2))
        return
    console = Console()
    for kind, schemas in plugins.items():
        console.print(f"\n{kind.replace('_', ' ').capitalize()}s", style="bold underline")
        table = Table(box=None, show_header=False)
        table.add_column(no_wrap=True, max_width=36)
        for name, schema in schemas.items():
            table.add_row(Text(name, "bold"), _description(schema))
            for option, about in schema["properties"].items():
                default = f"={json.dumps(about['default'])}" if "default" in about else ""
                table.add_row(Text(f"  {option}{default}"), _description(about), style="dim")
        console.print(table)


def _description(schema: dict[str, Any]) -> Text:
    return Text(" ".join(schema.get("description", "").split()))
