"""The rounds of sampling, gathered into as many stages as colours can tell apart."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Observations

COLOURS = ("#1d2329", "#0072b2", "#e69f00", "#009e73", "#56b4e9", "#d55e00", "#f0e442")
"""Okabe and Ito's, which are safe for the colour-blind, less the pink that would vanish on H&E."""


@dataclass(frozen=True, eq=False)
class Stage:
    label: str
    colour: str
    rows: NDArray[np.intp]
    """Its rows of the observations."""


def stages(seen: Observations) -> list[Stage]:
    rounds, first_rows = np.unique(seen.round, return_index=True)
    purposes = seen.purpose[first_rows]
    starts = np.arange(len(rounds))
    if len(starts) > len(COLOURS):
        starts = np.flatnonzero(np.append(True, purposes[1:] != purposes[:-1]))[: len(COLOURS)]
    found = []
    for start, end, colour in zip(starts, [*starts[1:], len(rounds)], COLOURS, strict=False):
        first, last = rounds[start], rounds[end - 1]
        numbers = f"Round {first}" if first == last else f"Rounds {first} to {last}"
        why = ", ".join(dict.fromkeys(purposes[start:end].tolist()))
        rows = np.flatnonzero((seen.round >= first) & (seen.round <= last))
        found.append(Stage(f"{numbers}: {why}", colour, rows))
    return found
