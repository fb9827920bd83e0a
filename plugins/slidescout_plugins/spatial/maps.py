"""Spreads observations, however they were placed, over a regular raster."""

import cv2
import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Observations, Pixels, Points, Raster, Scene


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
        nearest = _nearest(lattice, seen.centres)[lattice.values]
        in_reach = np.hypot(*(seen.centres[nearest] - lattice.centres()).T) <= reach
        cells[lattice.values] = np.where(in_reach, values[nearest], np.nan)
    return lattice.with_values(cells)


def _nearest(lattice: Raster[np.bool_], points: Points) -> NDArray[np.intp]:
    """For each cell, the most central point of the nearest cell that holds any."""
    off_centre = np.hypot(*((points - lattice.origin) / lattice.cell % 1 - 0.5).T)
    order = off_centre.argsort(kind="stable")
    places = np.ravel_multi_index(lattice.index(points[order]), lattice.values.shape)
    held, first = np.unique(places, return_index=True)
    empty = np.ones(lattice.values.shape, np.uint8)
    empty.flat[held] = 0
    _, labels = cv2.distanceTransformWithLabels(
        empty, cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    label = np.asarray(labels, np.intp)
    point_of = np.zeros(len(held) + 1, np.intp)
    point_of[label.flat[held]] = order[first]
    return point_of[label]
