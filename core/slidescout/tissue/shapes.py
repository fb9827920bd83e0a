"""Operations on the shapes in a mask."""

import cv2
import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Mask
from slidescout_contracts.reading import Image

type Numbers = NDArray[np.int32]


def shrunk(image: Image, factor: int) -> Image:
    """Each pixel is the mean of a whole square of pixels, so that nothing drifts."""
    if factor == 1:
        return image
    smaller = cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    return np.asarray(smaller, np.uint8)


def grown(mask: Mask, radius: int) -> Mask:
    return _morphed(mask, cv2.MORPH_DILATE, radius)


def closed(mask: Mask, radius: int) -> Mask:
    """With gaps up to twice the radius bridged."""
    # Padded, or the gap between a shape and the picture's edge would be bridged too.
    height, width = mask.shape
    bridged = _morphed(np.pad(mask, radius), cv2.MORPH_CLOSE, radius)
    return bridged[radius : radius + height, radius : radius + width]


def opened(mask: Mask, radius: int) -> Mask:
    """Without the parts that are thinner than twice the radius."""
    return _morphed(mask, cv2.MORPH_OPEN, radius)


def spread(mask: Mask, through: Mask, steps: int) -> Mask:
    """Grown a cell at a time, but only `through` those cells."""
    allowed = mask | through
    for _ in range(steps):
        mask = grown(mask, 1) & allowed
    return mask


def without_specks(mask: Mask, min_cells: float) -> Mask:
    labels, _, areas = pieces(mask)
    return mask & (areas >= min_cells).take(labels)


def with_holes_filled(mask: Mask, max_cells: float) -> Mask:
    """A clear space that reaches the picture's edge is no hole."""
    labels, _, areas = pieces(~mask, connectivity=4)
    is_hole = areas <= max_cells
    is_hole[_on_edge(labels)] = False
    return mask | is_hole.take(labels)


def reaching_the_edge(mask: Mask) -> Mask:
    if not _on_edge(mask).any():
        return np.zeros_like(mask)
    labels, _, areas = pieces(mask)
    return mask & np.isin(np.arange(len(areas)), _on_edge(labels)).take(labels)


def pieces(mask: Mask, connectivity: int = 8) -> tuple[Numbers, Numbers, Numbers]:
    """Each cell's label, then each label's box and area. Label 0 is the background."""
    cells = mask.view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cells, connectivity=connectivity)
    stats = np.asarray(stats, np.int32)
    return np.asarray(labels, np.int32), stats[:, :4], stats[:, cv2.CC_STAT_AREA]


def window(box: Numbers, margin: int) -> tuple[slice, slice]:
    """The rows and columns of a piece's box."""
    x, y, width, height = box.tolist()
    rows = slice(max(y - margin, 0), y + height + margin)
    return rows, slice(max(x - margin, 0), x + width + margin)


def _on_edge[Cell: np.generic](cells: NDArray[Cell]) -> NDArray[Cell]:
    return np.concatenate([cells[0], cells[-1], cells[:, 0], cells[:, -1]])


def _morphed(mask: Mask, operation: int, radius: int) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))
    return cv2.morphologyEx(mask.view(np.uint8), operation, disc).view(np.bool_)
