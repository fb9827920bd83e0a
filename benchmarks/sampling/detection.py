"""Which tumours `scout` finds, and whether it finds any where there are none."""

from collections import defaultdict

import numpy as np
from scipy import ndimage

from tests.support.scenes import GLASS, disc, roi_mask

from .layouts import HELD_OUT, filled, layout
from .trials import case, classified, trial

DIAMETERS_MM = (0.5, 1, 1.5, 2, 3, 4)
NO_RATIO = {"aggregators": {"tsr": False}}


def detection(layouts: int = 36, first_seed: int = HELD_OUT) -> None:
    """A disc of each size lies beside a large tumour, so nothing makes the run tile the slide."""
    found = defaultdict(list)
    for seed in range(first_seed, first_seed + layouts):
        rng, base = np.random.default_rng([seed, 2]), layout(seed, "compact")
        tissue, roi, discs = base.classes != GLASS, base.roi, {}
        for diameter in sorted(DIAMETERS_MM, reverse=True):
            radius = 500 * diameter / base.tile_um
            room = ndimage.distance_transform_edt(tissue & ~roi)
            places = np.argwhere(room >= min(radius + 1000 / base.tile_um, room.max()))
            discs[diameter] = disc(roi.shape, rng.choice(places) + rng.random(2), radius)
            roi = roi | discs[diameter]
        each = classified(filled("discs", base.tile_um, tissue, roi, rng), seed)
        for sampler in ("scout", "grid"):
            outlined = roi_mask(trial(each, sampler, **NO_RATIO).findings)
            found[sampler].append([outlined[discs[d]].mean() > 0.25 for d in DIAMETERS_MM])

    print("| diameter, mm |", " | ".join(map(str, DIAMETERS_MM)), "|")
    for sampler, rows in found.items():
        print(f"| {sampler} |", " | ".join(f"{share:.0%}" for share in np.mean(rows, axis=0)), "|")


def tumour_free(layouts: int = 24, first_seed: int = HELD_OUT) -> None:
    """How many tumour-free layouts get an ROI all the same."""
    areas = defaultdict(list)
    for seed in range(first_seed, first_seed + layouts):
        each = case(seed, "none")
        for sampler in ("scout", "grid"):
            roi = trial(each, sampler, **NO_RATIO).findings.results["roi"]
            areas[sampler, each.clustered].append(roi.values["area_mm2"])

    print("| sampler | errors | layouts | with an ROI | largest, mm² |")
    for (sampler, clustered), rows in sorted(areas.items()):
        errors = "clustered" if clustered else "scattered"
        print(
            f"| {sampler} | {errors} | {len(rows)} | {np.count_nonzero(rows)} | {max(rows):.1f} |"
        )
