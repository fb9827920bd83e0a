"""Connected regions of a heatmap, measured in cells.

A cell is a square, not a point, so a shape measures the same however finely it is cut.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.distance import pdist

from slidescout_contracts import Mask, Points

_WITH_DIAGONALS = np.ones((3, 3))
_VARIANCE_WITHIN_A_CELL = 1 / 12
_LEFT_CORNERS, _RIGHT_CORNERS = np.array([[(0, 0), (0, 1)], [(1, 0), (1, 1)]])


@dataclass(frozen=True, eq=False)
class Region:
    mask: Mask
    """Cropped to the region's bounding box."""
    probabilities: NDArray[np.float32]
    """Those of its cells, row by row."""
    corner: tuple[int, int]
    """The column and row at which the box starts."""

    @property
    def area(self) -> int:
        return len(self.probabilities)

    @cached_property
    def axes(self) -> tuple[float, float]:
        """The major and minor axis of the ellipse with the same second moments."""
        spread = np.cov(np.nonzero(self.mask), bias=True)
        minor, major = 4 * np.sqrt(np.linalg.eigvalsh(spread) + _VARIANCE_WITHIN_A_CELL)
        return float(major), float(minor)

    @property
    def convex_area(self) -> float:
        left, right = self._row_ends
        corners = np.concatenate([left[:, None] + _LEFT_CORNERS, right[:, None] + _RIGHT_CORNERS])
        return _hull(corners.reshape(-1, 2)).area

    @property
    def diameter(self) -> float:
        """The greatest dimension: one cell more than from centre to centre of the farthest two."""
        hull = _hull(np.concatenate(self._row_ends))
        return float(pdist(shapely.get_coordinates(hull)).max(initial=0)) + 1

    @property
    def peak(self) -> Points:
        """The centre of the most probable cell; of equals, the one farthest from the edge."""
        depth = ndimage.distance_transform_edt(np.pad(self.mask, 1))[1:-1, 1:-1][self.mask]
        best = np.argmax(depth * (self.probabilities == self.probabilities.max()))
        return np.argwhere(self.mask)[best, ::-1] + 0.5 + self.corner

    @property
    def outline(self) -> shapely.Geometry:
        """The edges of its cells, so that the outline has the region's area."""
        sides = np.concatenate([_level_sides(self.mask), _level_sides(self.mask.T)[..., ::-1]])
        faces = shapely.get_parts(shapely.polygonize(shapely.linestrings(sides + self.corner)))
        inner = shapely.get_coordinates(shapely.point_on_surface(faces)) - self.corner
        x, y = inner.astype(np.intp).T
        parts = faces[self.mask[y, x]]
        return parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)

    @property
    def _row_ends(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The column and row of each row's first cell, and of its last. No other is on the hull."""
        height, width = self.mask.shape
        first, last = self.mask.argmax(axis=1), width - 1 - self.mask[:, ::-1].argmax(axis=1)
        rows = np.arange(height)
        return np.column_stack([first, rows]), np.column_stack([last, rows])


def _level_sides(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """`[N, 2, 2]`: the two ends of each horizontal side of a mask's outline."""
    steps = np.diff(np.pad(mask, 1).astype(np.int8), axis=0)
    changes = steps[:, 1:] != steps[:, :-1]
    starts, ends = (np.argwhere(changes & (it != 0)) for it in (steps[:, 1:], steps[:, :-1]))
    return np.stack([starts, ends], axis=1)[..., ::-1]


class Regions:
    """The 8-connected regions of cells above a threshold."""

    def __init__(self, heatmap: NDArray[np.float32], threshold: float) -> None:
        self._heatmap = heatmap
        self._labels, self.count = ndimage.label(heatmap > threshold, _WITH_DIAGONALS)

    def largest(self, limit: int | None = None) -> list[Region]:
        """Largest first. Of equal areas, the one with more probability comes first."""
        found = self._labels > 0
        labels = self._labels[found] - 1
        areas, sums = np.bincount(labels), np.bincount(labels, self._heatmap[found])
        order = np.lexsort((-sums, -areas))[:limit]
        # Numbering only the chosen regions saves finding a box for every speck.
        rank = np.zeros(self.count + 1, np.int32)
        rank[order + 1] = np.arange(1, len(order) + 1)
        ranked = rank[self._labels]

        regions = []
        for number, box in enumerate(ndimage.find_objects(ranked), 1):
            mask = ranked[box] == number
            regions.append(Region(mask, self._heatmap[box][mask], (box[1].start, box[0].start)))
        return regions


def _hull(points: NDArray[np.intp]) -> Any:
    return shapely.convex_hull(shapely.multipoints(points))
