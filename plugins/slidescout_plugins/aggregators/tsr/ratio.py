"""The ratio in one sample, with its interval and call."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import STROMA, TUMOUR, Observations

Z_95 = 1.959964
CUT_OFF = 0.5
OUTLINE_EFFECT = 1.4
"""How much the squared error grows when a sparse sample has also drawn its region's outline.

The outline bends to take in tumour calls and to leave out stroma, so the sample holds a little
less stroma than the region does. Measured with `python -m benchmarks.sampling intervals`.
"""


@dataclass(frozen=True)
class Ratio:
    method: str
    tumour_count: int = 0
    stroma_count: int = 0
    tumour_fraction: float | None = None
    stroma_fraction: float | None = None
    ci95: list[float] | None = None
    """Of the stroma fraction. It covers sampling error only, not the model's mistakes."""
    call: Literal["stroma-high", "stroma-low", "indeterminate"] | None = None
    blurred_count: int = 0
    """Patches that were left out for being out of focus."""


def ratio_of(sample: Observations, method: str, min_count: int, design_effect: float = 1) -> Ratio:
    sample = sample[sample.weight > 0]
    blurred, sample = int(sample.blurred.sum()), sample[~sample.blurred]
    tumour, stroma = sample.called(TUMOUR), sample.called(STROMA)
    counts = int(tumour.sum()), int(stroma.sum())
    if not tumour.any():
        return Ratio(method, *counts, blurred_count=blurred)

    weights = sample.weight[tumour | stroma]
    fraction = float(sample.weight[stroma].sum() / weights.sum())
    low, high = wilson_interval(fraction, independent_draws(weights, design_effect))
    unsure = min(sum(counts), weights.sum()) < min_count or low <= CUT_OFF <= high
    side: Literal["stroma-high", "stroma-low"] = "stroma-high" if low > CUT_OFF else "stroma-low"
    call = "indeterminate" if unsure else side
    return Ratio(method, *counts, 1 - fraction, fraction, [low, high], call, blurred)


def effective_size(weights: NDArray[np.float64]) -> float:
    """How many patches of equal weight would tell as much (Kish)."""
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0


def independent_draws(weights: NDArray[np.float64], design_effect: float = 1) -> float:
    """How many independent draws the sample is worth.

    Drawing without replacement from a finite set of tiles is worth more than its size, but never
    more than all the tiles: another placing of the grid would have seen other patches.
    """
    tiles = float(weights.sum())
    if not tiles:
        return 0.0
    return 1 / max(design_effect * (1 / effective_size(weights) - 1 / tiles), 1 / tiles)


def wilson_interval(fraction: float, draws: float) -> tuple[float, float]:
    pull = Z_95**2 / draws
    centre = (fraction + pull / 2) / (1 + pull)
    half = math.sqrt(pull * fraction * (1 - fraction) + pull**2 / 4) / (1 + pull)
    return max(min(centre - half, fraction), 0.0), min(max(centre + half, fraction), 1.0)
