"""How the time for sampling and aggregation grows with the slide."""

import numpy as np

from .layouts import HELD_OUT
from .trials import case, trial

SIZES = (4_100, 10_000, 33_000, 100_000, 330_000)


def scaling(layouts: int = 3, first_seed: int = HELD_OUT) -> None:
    """CPU time of the whole default recipe but for reading and classifying."""
    everything = {"aggregators": {"heatmap": True, "class_map": True}}
    trial(case(first_seed, "irregular", SIZES[0]), "scout")  # Leaves imports out of the timings.
    print("| tiles | patches | seconds | µs a tile | Dice | tile by tile |")
    for tiles in SIZES:
        rows = []
        for seed in range(first_seed, first_seed + layouts):
            each = case(seed, "irregular", tiles)
            run, tiled = trial(each, "scout", **everything), trial(each, "grid")
            rows.append([run.patches, run.seconds, run.dice, tiled.dice])
        patches, seconds, dice, tiled_dice = np.mean(rows, axis=0)
        print(
            f"| {tiles:,} | {patches:,.0f} | {seconds:.2f} | {1e6 * seconds / tiles:.0f} "
            f"| {dice:.3f} | {tiled_dice:.3f} |"
        )
