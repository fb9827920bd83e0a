"""Describes the installed plugins, from their options models."""

import json
from dataclasses import dataclass, field
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from slidescout_contracts import ConfigError, Kind, PluginError
from slidescout_contracts.hosting.blame import blamed_on
from slidescout_contracts.hosting.loading import KINDS

from ..registry import Registry, spoken
from ..validation import suggest

type Schema = dict[str, Any]

_WIDEST = 100
_LIMITS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}


@dataclass
class Catalogue:
    registry: Registry
    schemas: dict[Kind, dict[str, Schema]] = field(default_factory=dict)
    """The JSON schema of each plugin's options, by kind and name."""
    problems: list[str] = field(default_factory=list)


def catalogue(registry: Registry, only: str | None = None) -> Catalogue:
    found = Catalogue(registry, problems=registry.problems())
    for kind in KINDS:
        for name in registry.names(kind):
            if only in (None, kind, f"{kind}s", name):
                try:
                    with blamed_on(f"{spoken(kind)} '{name}'"):
                        schema = registry.plugin(kind, name).options.model_json_schema()
                    found.schemas.setdefault(kind, {})[name] = schema
                except PluginError as error:
                    found.problems.append(str(error))
    if only and not found.schemas:
        known = {*KINDS, *(name for kind in KINDS for name in registry.names(kind))} - {only}
        missing = f"There is no usable plugin named '{only}'."
        raise ConfigError(" ".join([missing, *(found.problems or [suggest(only, known)])]))
    return found


def listing(found: Catalogue, in_full: bool) -> str:
    console = Console(highlight=False)
    console.width = min(console.width, _WIDEST)
    name_width = max((len(name) for names in found.schemas.values() for name in names), default=0)
    with console.capture() as page:
        for kind, schemas in found.schemas.items():
            table = Table.grid(padding=(0, 2))
            table.add_column(style="bold cyan", width=name_width)
            table.add_column(overflow="fold")
            for name, schema in schemas.items():
                offer = found.registry.offer(kind, name)
                origin = [] if offer.built_in else [Text(f"From {offer.source}.", "italic")]
                options = _explained(schema) if in_full else _listed(schema)
                table.add_row(name, Group(Text(description(schema)), *origin, *options))
            console.print(f"{spoken(kind).capitalize()}s", style="bold")
            console.print(Padding(table, (0, 0, 1, 2), expand=False))
        if not in_full:
            console.print("`slidescout plugins NAME` explains the options of one.")
    return "\n".join(line.rstrip() for line in page.get().rstrip().splitlines())


def _listed(schema: Schema) -> list[RenderableType]:
    settings = " ".join(_setting(*each) for each in schema["properties"].items())
    return [Padding(Text(settings, "dim"), (0, 0, 0, 2))] if settings else []


def _explained(schema: Schema) -> list[RenderableType]:
    lines: list[RenderableType] = [""]
    for option, about in schema["properties"].items():
        heading = Text(_setting(option, about), "bold")
        heading.append(f"  {allowed(option, schema)}", "not bold dim")
        lines += [heading, Padding(Text(description(about)), (0, 0, 0, 4))]
    return [*lines, ""] if len(lines) > 1 else lines


def _setting(option: str, about: Schema) -> str:
    default = default_of(about)
    return option if default is None else f"{option}={default}"


def default_of(about: Schema) -> str | None:
    """As `--set` takes it."""
    if "default" not in about:
        return None
    default = about["default"]
    return default if isinstance(default, str) else json.dumps(default, separators=(",", ":"))


def allowed(option: str, schema: Schema) -> str:
    required = ["required"] if option in schema.get("required", ()) else []
    return ", ".join([*required, *_limits(schema["properties"][option], schema)])


def description(schema: Schema) -> str:
    return " ".join(schema.get("description", "").split())


def _limits(about: Schema, schema: Schema) -> list[str]:
    if "$ref" in about:
        about = schema["$defs"][about["$ref"].rpartition("/")[2]] | about
    choices = [" | ".join(map(str, about["enum"]))] if "enum" in about else []
    limits = [f"{words} {about[key]:g}" for key, words in _LIMITS.items() if key in about]
    inner = [it for each in about.get("anyOf", ()) for it in _limits(each, schema)]
    return [*choices, *limits, *inner]
