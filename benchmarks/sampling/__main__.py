"""Run as `python -m benchmarks.sampling COMMAND`."""

import typer

from .comparison import comparison, curves
from .detection import detection, tumour_free
from .intervals import intervals
from .paved import paved
from .scaling import scaling

app = typer.Typer(add_completion=False, no_args_is_help=True)
for command in (comparison, curves, intervals, detection, tumour_free, scaling, paved):
    app.command()(command)
app()
