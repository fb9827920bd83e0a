"""Spreads observations, however they were placed, over a regular raster."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from slidescout_contracts import Observations, Pixels, Raster, Scene


def nearest_map(
    scene: Scene, seen: Observations, values: NDArray[np.generic]
) -> Raster[np.float32]:
    """Give each cell of tissue the value of its nearest observation, or NaN if that is too far.

    Cells are tiles, or finer where patches overlap. The weights tell how far patches lie apart.
    """
    spacing = np.sqrt(seen.weight[seen.weight > 0]) * scene.patch_side
    widest = spacing.max(initial=0) or scene.patch_side
    lattice = scene.lattice(Pixels(round(widest))) if widest < scene.patch_side else scene.tiles
    cells = np.full(lattice.values.shape, np.nan, np.float32)
    if len(seen):
        reach = 0.75 * lattice.cell + 1.5 * max(widest - scene.patch_side, 0)
        tree = KDTree(seen.centres, balanced_tree=False)
        _, nearest = tree.query(lattice.centres(), distance_upper_bound=reach)
        # The tree answers one past the last row where nothing is in reach.
        cells[lattice.values] = np.append(values, np.nan)[nearest]
    return lattice.with_values(cells)
