"""Draws small synthetic cohorts.

`python -m tests.support.cohorts DATA OUT` draws one with CAMELYON16's real lesion outlines.
"""

import sys
from pathlib import Path

import numpy as np
import shapely

from tests.support.annotations import camelyon_outlines, write_asap
from tests.support.slides import write_slide

SIDE, MPP = 896, 8.0
CAMELYON_MPP = 0.243
COLOURS = {"normal": (215, 140, 190), "tumour": (140, 80, 165), "glass": (243, 243, 243)}


def draw_cohort(folder, lesions, normal_slides, seed=0):
    """`lesions` holds each tumour slide's polygons, in pixels."""
    folder, rng = Path(folder), np.random.default_rng(seed)
    rows = ["slide,label"]
    for number, polygons in enumerate([*lesions, *[[]] * normal_slides]):
        name, label = f"synthetic_{number:02}", "tumour" if polygons else "normal"
        picture = _node(shapely.union_all(polygons), rng)
        write_slide(folder / "slides" / f"{name}.tif", picture, MPP, description="Synthetic")
        if polygons:
            rings = [("_0", each.exterior.coords[:-1]) for each in polygons]
            write_asap(folder / "annotations" / f"{name}.xml", *rings)
        rows.append(f"{name},{label}")
    (folder / "labels.csv").write_text("\n".join(rows) + "\n")
    return folder


def real_lesions(data, slides):
    """At their true size: the outlines of slides whose tumour fits, and covers 1 mm² or more."""
    chosen = []
    for outlines in camelyon_outlines(data).values():
        rings = [np.array(ring) * CAMELYON_MPP / MPP for group, ring in outlines if group == "_0"]
        corners = np.concatenate(rings)
        shift = SIDE / 2 - (corners.min(axis=0) + corners.max(axis=0)) / 2
        polygons = [shapely.Polygon(ring + shift) for ring in rings]
        fits = np.linalg.norm(corners + shift - SIDE / 2, axis=1).max() < 0.45 * SIDE
        if fits and sum(shapely.area(polygons)) * (MPP / 1000) ** 2 >= 1:
            chosen.append([*shapely.get_parts(shapely.buffer(polygons, 0))])
    return chosen[:slides]


def _node(tumour, rng):
    """A disc of noisy pink with darker tumour, on glass. Each slide has its own tint."""
    y, x = np.indices((SIDE, SIDE)) + 0.5
    on_node = np.hypot(x - SIDE / 2, y - SIDE / 2) < 0.48 * SIDE
    in_tumour = shapely.contains_xy(tumour, x, y)
    tissue = np.where(in_tumour[..., None], COLOURS["tumour"], COLOURS["normal"])
    tissue = tissue + rng.normal(0, 4, 3) + rng.integers(-25, 26, (SIDE, SIDE, 1))
    return np.where(on_node[..., None], tissue, COLOURS["glass"]).clip(0, 255).astype(np.uint8)


if __name__ == "__main__":
    data, out = map(Path, sys.argv[1:])
    draw_cohort(out, real_lesions(data, 10), normal_slides=10)
