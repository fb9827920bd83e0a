"""Gathers the commands, and turns errors into one line and an exit status."""

import pkgutil
import sys
from importlib import import_module

import typer

from . import commands
from .printable import printable

app = typer.Typer(
    help="Whole-slide images to tumour heatmaps, outlines, verdicts and tumour-stroma ratios.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _group() -> None:
    pass


for _module in pkgutil.iter_modules(commands.__path__):
    _command = import_module(f"{commands.__name__}.{_module.name}").command
    app.command(_module.name.replace("_", "-"))(_command)


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="slidescout")
    except Exception as error:
        from slidescout_contracts import SlideError, SlidescoutError

        if not isinstance(error, SlidescoutError | OSError):
            raise
        typer.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(1 if isinstance(error, SlideError | OSError) else 2)
