"""Runs a cohort at the terminal."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import typer
from rich.console import Console

from slidescout_contracts import ConfigError

from ..cohorts.folder import INDEX_FILE, SUMMARY_FILE
from ..cohorts.jobs import STALL_SECONDS, Crew, Outcome, Ready
from ..cohorts.listing import Shard
from ..cohorts.local import LocalWorkers
from ..cohorts.process import WorkerProcess
from ..cohorts.running import run_cohort
from ..config.run import RunConfig
from .closing_table import print_closing_table
from .printable import printable
from .progress import bar_on, new_display

MOST_ROWS = 40


def choose_crew(
    head_start: WorkerProcess | None,
    workers: int | None = None,
    scheduler: str | None = None,
    stall_seconds: float | None = None,
) -> Crew:
    if stall_seconds is not None and not stall_seconds > 0:
        raise ConfigError(f"--stall {stall_seconds:g}: give a number of seconds above 0.")
    if scheduler is not None:
        if workers is not None:
            raise ConfigError("--workers is for this machine. With --scheduler, leave it out.")
        from ..cohorts.cluster import Cluster

        typer.echo(f"Waiting for a worker of {scheduler}.")
        return Cluster(scheduler, stall_seconds or STALL_SECONDS)
    if workers == 0:
        from ..cohorts.in_process import InProcess

        return InProcess()
    return LocalWorkers(workers, stall_seconds or STALL_SECONDS, head_start)


def run_at_terminal(
    sources: Sequence[Path],
    config: RunConfig,
    out: Path,
    crew: Crew,
    overwrite: bool = False,
    shard: str | None = None,
) -> None:
    part = Shard.parse(shard) if shard is not None else None
    with new_display() as display:
        watch, tell = partial(bar_on, display), partial(_tell, config)
        outcomes = run_cohort(
            sources, config, out, overwrite=overwrite, shard=part, crew=crew, watch=watch, tell=tell
        )

    failed = sum(each.status == "failed" for each in outcomes)
    if failed < len(outcomes) <= MOST_ROWS:
        print_closing_table(outcomes, Console())
    if (skipped := sum(each.skipped for each in outcomes)) or len(outcomes) != 1:
        done = len(outcomes) - skipped - failed
        counts = f"{done:,} done, {skipped:,} skipped as finished, {failed:,} failed"
        typer.echo(f"Slides: {counts}. All are in {out / SUMMARY_FILE}")
    if failed < len(outcomes):
        typer.echo(f"Open {out / INDEX_FILE}")
    if failed:
        raise typer.Exit(1)


def _tell(config: RunConfig, news: Ready | Outcome) -> None:
    # The streams are named, since a display that is live has put its own in their place.
    say, warn = partial(typer.echo, file=sys.stdout), partial(typer.echo, file=sys.stderr)
    if isinstance(news, Ready):
        say(f"Running {config.model} on {news.provenance.device} in {news.provenance.precision}.")
        for note in news.notes:
            warn(note)
    elif news.error:
        warn(f"Error: {printable(news.error)}")
    else:
        reused = f", {news.reused_patches:,} from stored predictions" if news.reused_patches else ""
        say(f"{printable(news.name)}: {news.patches:,} patches{reused}.")
