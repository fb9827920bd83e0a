"""Gathers the commands, and turns errors into one line and an exit status."""

import pkgutil
import sys
from contextlib import nullcontext
from importlib import import_module
from typing import TYPE_CHECKING

from . import commands
from .printable import printable
from .starting import head_start, will_need_a_worker

if TYPE_CHECKING:
    import typer


def new_app() -> typer.Typer:
    import typer

    app = typer.Typer(
        help="Whole-slide images to tumour heatmaps, outlines, verdicts and tumour-stroma ratios.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        command = import_module(f"{commands.__name__}.{module.name}").command
        summary = command.__doc__.partition("\n")[0]  # Named outright, it is wrapped and not cut.
        app.command(module.name.replace("_", "-"), short_help=summary)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with head_start() if will_need_a_worker(arguments) else nullcontext():
            new_app()(arguments, prog_name="slidescout")
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        from slidescout_contracts import SlideError, SlidescoutError

        if not isinstance(error, SlidescoutError | OSError):
            raise
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(1 if isinstance(error, SlideError | OSError) else 2)
