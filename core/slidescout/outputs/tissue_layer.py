"""What was left out of the analysis, and why, as a layer."""

import math

import numpy as np

from slidescout_contracts import Layer, Observations, Raster, Scene

MOST_CELLS = 1000
"""Along the longer side."""
KINDS = {"no tissue": "#44525e", "ink": "#009e73", "out of focus": "#e69f00"}
NO_TISSUE, INK, BLURRED = range(3)


def tissue_layer(scene: Scene, seen: Observations) -> Layer:
    tissue = scene.tissue
    step = math.ceil(max(tissue.values.shape) / MOST_CELLS)
    sampled = np.s_[::step, ::step]
    cells = np.where(tissue.values[sampled], np.float32("nan"), np.float32(NO_TISSUE))
    if scene.ink is not None:
        cells[scene.ink.values[sampled]] = INK
    # Each new cell is centred on the one that it was taken from.
    x, y = (start - (step - 1) * tissue.cell / 2 for start in tissue.origin)
    raster = Raster(cells, tissue.cell * step, (x, y))

    corners = seen.xy[seen.blurred] + raster.cell / 2
    tops, lefts = raster.index(corners)
    side = max(1, round(seen.patch_side / raster.cell))
    for top, left in zip(tops.tolist(), lefts.tolist(), strict=True):
        cells[top : top + side, left : left + side] = BLURRED
    return Layer("Left out", raster, [*KINDS.values()], categories=[*KINDS], opacity=0.55)
