"""Operations on the shapes in a mask."""

import cv2
import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Mask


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


def without_specks(mask: Mask, min_cells: float) -> Mask:
    labels, areas = _pieces(mask, connectivity=8)
    return mask & (areas >= min_cells).take(labels)


def with_holes_filled(mask: Mask, max_cells: float) -> Mask:
    """A clear space that reaches the picture's edge is no hole."""
    labels, areas = _pieces(~mask, connectivity=4)
    is_hole = areas <= max_cells
    is_hole[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = False
    return mask | is_hole.take(labels)


def _pieces(mask: Mask, connectivity: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Each cell's label, and each label's area."""
    cells = mask.view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cells, connectivity=connectivity)
    return np.asarray(labels, np.int32), np.asarray(stats[:, cv2.CC_STAT_AREA], np.int32)


def _morphed(mask: Mask, operation: int, radius: int) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))
    return cv2.morphologyEx(mask.view(np.uint8), operation, disc).view(np.bool_)
