"""Tells pen strokes from tissue of the same colour, by their form."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Mask, Microns

from . import shapes
from .absorption import Absorption, Hue

_SMALLEST_MM2 = 0.03
_WIDEST = Microns(1300)
_RIM = 4


@dataclass(frozen=True, eq=False)
class Piece:
    """One connected shape, and the window of the overview that holds it."""

    window: tuple[slice, slice]
    cells: Mask
    depth: NDArray[np.float32]
    """How far inside the shape each cell lies."""

    @cached_property
    def width(self) -> float:
        """A band's depths run evenly from none to half its width. Crossings barely move this."""
        return 4 * float(np.median(self.depth[self.cells]))

    @property
    def length(self) -> float:
        """In greatest widths, so that a ragged blob is short."""
        return float(self.cells.sum() / (2 * self.depth.max()) ** 2)

    def roughness(self, density: NDArray[np.float32]) -> float:
        """Ink varies across a stroke but hardly along it. Tissue varies in every direction."""
        density, core = density[self.window], self.depth >= self.width / 4
        least_change = np.sqrt(cv2.cornerMinEigenVal(density, 5)[core].clip(0))
        return float(np.quantile(least_change / density[core], 0.25))

    def hue(self, colour: Absorption) -> Hue:
        return colour.hue(self.cells, self.window)

    def rim_share(self, mask: Mask) -> float:
        """How much of what lies just around the shape is in `mask`."""
        rim = shapes.grown(self.cells, _RIM) & ~shapes.grown(self.cells, _RIM // 2)
        return float(mask[self.window][rim].mean()) if rim.any() else 1.0


def painted(pieces: Iterable[Piece], like: Mask) -> Mask:
    mask = np.zeros_like(like)
    for piece in pieces:
        mask[piece.window] |= piece.cells
    return mask


def narrow_pieces(mask: Mask, cell: Microns) -> Iterator[Piece]:
    """The shapes that a pen's tip could have made."""
    mask = shapes.opened(mask, 2)
    if not mask.any():
        return
    labels, boxes, areas = shapes.pieces(mask)
    for label in np.flatnonzero(areas[1:] >= _SMALLEST_MM2 * (1000 / cell) ** 2) + 1:
        window = shapes.window(boxes[label], margin=_RIM)
        cells = labels[window] == label
        depth = cv2.distanceTransform(np.pad(cells, 1).view(np.uint8), cv2.DIST_L2, 3)
        piece = Piece(window, cells, np.asarray(depth, np.float32)[1:-1, 1:-1])
        if piece.width * cell <= _WIDEST:
            yield piece
