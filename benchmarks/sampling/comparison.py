"""The four samplers at equal budgets, against tile by tile, on held-out layouts."""

import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from .layouts import HELD_OUT, SHAPES
from .plot import plot
from .trials import Case, Trial, case, rms, trial

SAMPLERS = ("scout", "attention", "random", "grid")
BUDGETS = (500, 1600, 3200, 6400)
RATIO_PATCHES = 380
"""About what `tsr` adds to a sparse sampler of its own accord."""


def comparison(layouts: int = 48, first_seed: int = HELD_OUT, budget: int | None = None) -> None:
    """Every patch is counted, the aggregators' too. Errors are in points, against tile by tile."""
    cases = [case(seed) for seed in range(first_seed, first_seed + layouts)]
    runs = defaultdict(list)
    for each in cases:
        runs["tile by tile"].append(_scores(trial(each, "grid")))
        scouted = trial(each, {"name": "scout", "budget": budget})
        runs["scout"].append(_scores(scouted))
        for name in SAMPLERS[1:]:
            runs[name].append(_scores(_at_budget(each, name, scouted.patches)))
    scores = {name: np.array(rows) for name, rows in runs.items()}
    tiled, scout = scores["tile by tile"], scores["scout"]

    print(
        "| sampler | patches | most | Dice | tile by tile | ROI bias | RMS | hotspot bias | RMS |"
    )
    for name, rows in scores.items():
        _print_row(name, rows, tiled)
    for shape in SHAPES:
        _print_part(shape, [each.layout.shape == shape for each in cases], scout, tiled)
    for accuracy in sorted({each.accuracy for each in cases}):
        _print_part(f"{accuracy:.0%}", [each.accuracy == accuracy for each in cases], scout, tiled)
    _print_part("stroma-low", tiled[:, 2] <= 0.5, scout, tiled)
    _print_part("stroma-high", tiled[:, 2] > 0.5, scout, tiled)
    print(f"Median Dice lost: {100 * np.median(tiled[:, 1] - scout[:, 1]):.1f} points")


def curves(
    layouts: int = 24, first_seed: int = HELD_OUT, out: Path = Path("docs/images/sampling.png")
) -> None:
    """Dice against patches, for the ROI alone, and with no tiling when none is found."""
    cases = [case(seed) for seed in range(first_seed, first_seed + layouts)]
    roi_only = {"aggregators": {"roi": {"tile_all_if_none": False}, "tsr": False}}

    def point(samplers: Iterable[dict[str, Any]]) -> tuple[float, float]:
        runs = (trial(c, sampler, **roi_only) for c, sampler in zip(cases, samplers, strict=True))
        patches, dice = np.mean([(run.patches, run.dice) for run in runs], axis=0)
        return patches, dice

    lines = {}
    for name in SAMPLERS:
        lines[name] = [point(_settings(c, name, n) for c in cases) for n in BUDGETS]
        print(name, [(round(patches), round(float(dice), 3)) for patches, dice in lines[name]])
    lines["grid"].append(point({"name": "grid"} for _ in cases))
    print(f"tile by tile: {lines['grid'][-1][1]:.3f}")
    plot(lines, out)


def _at_budget(each: Case, name: str, patches: int) -> Trial:
    """A first try shows how far the settings are from spending that many."""
    aggregators, wanted = {"roi": {"tile_all_if_none": False}}, patches - RATIO_PATCHES
    first = trial(each, _settings(each, name, wanted), aggregators=aggregators)
    wanted = round(wanted * patches / first.patches)
    return trial(each, _settings(each, name, wanted), aggregators=aggregators)


def _settings(each: Case, name: str, patches: int) -> dict[str, Any]:
    """Only `scout` takes a budget. The others are set from the truth, so as to spend as much."""
    spacing = math.sqrt(each.layout.tiles / patches)
    filled = min(1.8 * each.layout.roi.sum() / each.layout.tiles, 1)
    options = {
        "scout": {"budget": patches},
        "attention": {"grid_um": each.layout.tile_um * spacing * math.sqrt(1 + 4 * filled)},
        "random": {"patches": patches},
        "grid": {"stride": spacing},
    }
    return {"name": name, **options[name]}


def _scores(run: Trial) -> list[float]:
    return [run.patches / run.case.layout.tiles, run.dice, run.stroma("roi"), run.stroma("hotspot")]


def _print_part(name: str, chosen: Any, scout: np.ndarray, tiled: np.ndarray) -> None:
    _print_row(f"scout, {name} ({sum(chosen)})", scout[chosen], tiled[chosen])


def _print_row(name: str, scores: np.ndarray, tiled: np.ndarray) -> None:
    share, dice = scores[:, 0], scores[:, 1]
    errors = 100 * (scores - tiled)[:, 2:].T
    ratios = "".join(f" {np.nanmean(error):+.1f} | {rms(error):.1f} |" for error in errors)
    missed = np.isnan(scores[:, 2]).sum()
    print(
        f"| {name} | {share.mean():.2%} | {share.max():.1%} | {dice.mean():.3f} "
        f"| {tiled[:, 1].mean():.3f} |{ratios}" + (f" no ROI in {missed}" if missed else "")
    )
