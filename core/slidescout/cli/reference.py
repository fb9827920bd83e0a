"""The reference pages, as Markdown: `python -m slidescout.cli.reference docs/reference`."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import typer

from ..registry import Registry, spoken
from .app import new_app
from .catalogue import Catalogue, Schema, allowed, catalogue, default_of, description

_NOTICE = "<!-- Written by `python -m slidescout.cli.reference docs/reference`. -->"


def pages() -> dict[str, str]:
    """By file name. They leave out the plugins of other packages."""
    built_in = catalogue(Registry.installed(only_built_in=True))
    texts = {"cli.md": commands_page(), "plugins.md": plugins_page(built_in)}
    return {name: f"{_NOTICE}\n\n{text}\n" for name, text in texts.items()}


def commands_page() -> str:
    group = typer.main.get_group(new_app())
    parts = [
        "# Commands",
        "The exit status is 0 when all is well, 1 if a slide failed, and 2 for a wrong call.",
    ]
    for name, command in group.commands.items():
        context = typer.Context(command, info_name=name)
        usage = " ".join(["slidescout", name, *command.collect_usage_pieces(context)])
        records = filter(None, (each.get_help_record(context) for each in command.params))
        rows = [[f"`{spelling}`", meaning] for spelling, meaning in records]
        parts += [f"## {name}", f"```sh\n{usage}\n```", command.help or ""]
        parts.append(_table(["argument", "meaning"], rows))
    return "\n\n".join(filter(None, parts))


def plugins_page(found: Catalogue) -> str:
    parts = ["# Plugins and their options"]
    for kind, schemas in found.schemas.items():
        parts.append(f"## {spoken(kind).capitalize()}s")
        for name, schema in schemas.items():
            rows = [_option_row(option, schema) for option in schema["properties"]]
            options = _table(["option", "default", "allowed", "meaning"], rows)
            parts += [f"### {name}", description(schema), options]
    return "\n\n".join(filter(None, parts))


def _option_row(option: str, schema: Schema) -> list[str]:
    about = schema["properties"][option]
    default = default_of(about)
    return [
        f"`{option}`",
        f"`{default}`" if default else "",
        allowed(option, schema),
        description(about),
    ]


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(map(_line, [headings, ["---"] * len(headings), *rows])) if rows else ""


def _line(cells: Iterable[str]) -> str:
    texts = (" ".join(cell.split()).replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(texts)} |"


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in pages().items():
        (folder / file).write_text(text, "utf-8")
