"""Operations on the shapes in a mask."""

import cv2
import numpy as np

from slidescout_contracts import Mask


def grown(mask: Mask, radius: int) -> Mask:
    return _morphed(mask, cv2.MORPH_DILATE, radius)


def closed(mask: Mask, radius: int) -> Mask:
    """With gaps up to twice the radius bridged."""
    # Padded, or the gap between a shape and the picture's edge would be bridged too.
    height, width = mask.shape
    return _morphed(np.pad(mask, radius), cv2.MORPH_CLOSE, radius)[radius:, radius:][
        :height, :width
    ]


def opened(mask: Mask, radius: int) -> Mask:
    """Without the parts that are thinner than twice the radius."""
    return _morphed(mask, cv2.MORPH_OPEN, radius)


def without_specks(mask: Mask, min_cells: float) -> Mask:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=8)
    return mask & (stats[:, cv2.CC_STAT_AREA] >= min_cells).take(labels)


def with_holes_filled(mask: Mask, max_cells: float) -> Mask:
    """A clear space that reaches the picture's edge is no hole."""
    gaps = (~mask).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(gaps, connectivity=4)
    is_hole = stats[:, cv2.CC_STAT_AREA] <= max_cells
    is_hole[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = False
    return mask | is_hole.take(labels)


def _morphed(mask: Mask, operation: int, radius: int) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))
    return cv2.morphologyEx(mask.view(np.uint8), operation, disc).view(np.bool_)
