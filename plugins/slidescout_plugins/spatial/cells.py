"""Neighbourhoods on a raster. OpenCV does them, since scipy takes longer to import than a run."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Mask


def box_sums(values: NDArray[Any], side: float) -> NDArray[np.float64]:
    """Over a square of about `side` cells: an odd count, so that it is centred on its cell."""
    cells = 2 * int(side / 2) + 1
    sums = cv2.boxFilter(
        values.astype(np.float64),
        -1,
        (cells, cells),
        normalize=False,
        borderType=cv2.BORDER_CONSTANT,
    )
    return np.asarray(sums, np.float64)


def grown(cells: Mask, steps: int = 1) -> Mask:
    """The cells, and all that lie within that many steps along rows, columns and diagonals."""
    return cv2.dilate(cells.astype(np.uint8), np.ones((2 * steps + 1,) * 2, np.uint8)) > 0


def near(cells: Mask, radius: float) -> Mask:
    """The cells, and all within `radius` of one."""
    if not cells.any():
        return cells
    elsewhere = (~cells).astype(np.uint8)
    return cv2.distanceTransform(elsewhere, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) <= radius


def parts_of(cells: Mask, by_corners: bool = True) -> NDArray[np.int32]:
    """Numbers the connected parts from 1. Other cells are 0."""
    _, parts = cv2.connectedComponents(cells.astype(np.uint8), connectivity=8 if by_corners else 4)
    return np.asarray(parts, np.int32)


def closed(region: Mask, radius: float) -> Mask:
    """The region, with the gaps that a disc of that radius cannot enter."""
    margin = int(min(radius, max(region.shape))) + 1
    outside = near(~near(np.pad(region, margin), radius), radius)
    return ~outside[margin:-margin, margin:-margin]


def filled(region: Mask, max_cells: float) -> Mask:
    """The region, with its holes of up to that size."""
    gaps = parts_of(~np.pad(region, 1), by_corners=False)
    small = np.bincount(gaps.ravel()) <= max_cells
    small[gaps[0, 0]] = False
    return region | small[gaps[1:-1, 1:-1]]
