"""The accuracy that int8 and `scout` cost, from the files of our runs."""

import shapely

from slidescout.evaluation.cases import StoredCase, read_run

from .bench import Bench
from .results import Agreement


def cost_of_precision(bench: Bench) -> Agreement:
    """On the patches that both runs classified."""
    exact, cheap = (_case(bench, part).observations for part in ("fp32", "default"))
    rows = {(x, y): row for row, (x, y) in enumerate(cheap.xy.tolist())}
    pairs = [(row, rows[x, y]) for row, (x, y) in enumerate(exact.xy.tolist()) if (x, y) in rows]
    in_exact, in_cheap = map(list, zip(*pairs, strict=True))
    return Agreement.of(exact.probabilities[in_exact], cheap.probabilities[in_cheap])


def cost_of_scouting(bench: Bench) -> str:
    """Against tile by tile at the same precision."""
    cases = [_case(bench, part) for part in ("scout", "default")]
    sparse, full = (shapely.union_all([o.geometry for o in case.outlines("roi")]) for case in cases)
    dice = 2 * sparse.intersection(full).area / (sparse.area + full.area)

    def pair(region: str) -> str:
        fractions = (case.record.results["tsr"][region]["stroma_fraction"] for case in cases)
        return " against ".join(f"{fraction:.3f}" for fraction in fractions)

    return (
        f"ROI Dice {dice:.3f} with tile by tile; stroma fraction {pair('roi')} in the ROI, "
        f"and {pair('hotspot')} at the hotspot"
    )


def _case(bench: Bench, part: str) -> StoredCase:
    return read_run(bench.results(part) / "run")[0]
