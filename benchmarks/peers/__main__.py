"""python -m benchmarks.peers [PART]..."""

import sys
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from ..slides import CACHE
from . import ours, results
from .bench import Bench
from .environments import environment
from .tables import comparison_table, runs_table
from .theirs import time_peer


class Part(StrEnum):
    prepare = auto()
    tiatoolbox = auto()
    wsinfer = auto()
    fp32 = auto()
    default = auto()
    scout = auto()
    help = auto()
    table = auto()


OURS = {Part.fp32: ours.time_fp32, Part.default: ours.time_default, Part.scout: ours.time_scout}
BasePython = Annotated[Path, typer.Option(help="Makes that peer's environment, if there is none.")]


def main(
    parts: Annotated[list[Part] | None, typer.Argument(help="By default, all.")] = None,
    patches: Annotated[int, typer.Option(min=256, help="For the peers and our fp32.")] = 2000,
    whole: Annotated[bool, typer.Option("--whole", help="Give those the whole slide.")] = False,
    cache: Annotated[Path, typer.Option(help="Holds all that is built or measured.")] = CACHE,
    wsinfer_python: BasePython = Path(sys.executable),
    tiatoolbox_python: BasePython = Path(sys.executable),
) -> None:
    """Time WSInfer, TIAToolbox and slidescout. The tables use each part's latest result."""
    parts = parts or list(Part)
    bench = Bench.prepare(cache.absolute(), None if whole else patches)
    bases = {Part.tiatoolbox: tiatoolbox_python, Part.wsinfer: wsinfer_python}
    pythons = {
        peer: environment(peer, base, bench.folder / peer)
        for peer, base in bases.items()
        if peer in parts or Part.prepare in parts
    }
    timed = [*bases, *OURS]
    for part in (each for each in timed if each in parts):
        print(f"Timing {part}", file=sys.stderr)
        bench.warm()
        timing = OURS[part](bench) if part in OURS else time_peer(bench, part, pythons[part])
        results.save(timing, bench.results(part))

    timings = {part: found for part in timed if (found := results.load(bench.results(part)))}
    if len(timings) == len(timed):
        print(*comparison_table(bench, timings), "", sep="\n")
    if timings:
        print(*runs_table(timings), sep="\n")
    if earlier := [part for part in timings if part not in parts]:
        print(f"\nFrom an earlier run, so perhaps under another load: {', '.join(earlier)}.")
    if Part.help in parts:
        print(f"\n`slidescout --help` takes {ours.help_seconds(bench):.2f} s (target 0.4 s).")


typer.run(main)
