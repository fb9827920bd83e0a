"""Where things are on a slide."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._units import Mask, Microns, Mpp, Pixels, Points


@dataclass(frozen=True)
class SlideGeometry:
    """The size and scale of level 0."""

    width: Pixels
    height: Pixels
    mpp: Mpp
    bounds_origin: tuple[int, int] = (0, 0)
    """The corner of the scanned area, which QuPath takes as its origin."""

    def pixels(self, length: Microns) -> float:
        return length / self.mpp

    def mm2(self, area_px: float) -> float:
        return area_px * (self.mpp / 1000) ** 2

    def patch_side(self, size_px: int, mpp: Mpp) -> Pixels:
        """How many level-0 pixels a patch of `size_px` at `mpp` spans."""
        return Pixels(max(1, round(size_px * mpp / self.mpp)))

    def contains(self, points: Points) -> Mask:
        return ((points >= 0) & (points < (self.width, self.height))).all(axis=1)


@dataclass(frozen=True, eq=False)
class Raster[Cell: np.generic]:
    """An array of square cells laid over the slide, indexed `[row, column]`.

    `origin` and `cell` are in level-0 pixels. They are floats so that overlays do not drift.
    """

    values: NDArray[Cell]
    cell: float
    origin: tuple[float, float] = (0.0, 0.0)

    def with_values[Other: np.generic](self, values: NDArray[Other]) -> Raster[Other]:
        return Raster(values, self.cell, self.origin)

    def index(self, points: Points) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows and columns under `points`. Points past an edge take the nearest cell."""
        columns, rows = np.floor((points - self.origin) / self.cell).astype(np.intp).T
        height, width = self.values.shape[:2]
        return rows.clip(0, height - 1), columns.clip(0, width - 1)

    def at(self, points: Points) -> NDArray[Cell]:
        return self.values[self.index(points)]

    def holding(self, points: Points) -> Mask:
        """Which cells lie under any of `points`."""
        cells = np.zeros(self.values.shape[:2], np.bool_)
        cells[self.index(points)] = True
        return cells

    def centres(self, where: NDArray[Any] | None = None) -> Points:
        """The centres of the cells that are true in `where`, or else in the raster, row by row."""
        rows, columns = np.nonzero(self.values if where is None else where)
        return (np.column_stack([columns, rows]) + 0.5) * self.cell + self.origin
