"""All that samplers and aggregators know of a slide, short of its pixels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ._annotations import Annotations
from ._geometry import Raster, SlideGeometry
from ._units import Corners, Mask, Pixels, Points


@dataclass(frozen=True, eq=False)
class Scene:
    geometry: SlideGeometry
    tissue: Raster[np.bool_]
    patch_side: Pixels
    annotations: Annotations | None = None
    min_tissue: float = 0.25
    """The share of a patch that must be tissue for `on_tissue`."""
    ink: Raster[np.bool_] | None = None
    """Pen marks, where the tissue method looks for them."""

    def centres(self, xy: Corners) -> Points:
        return xy + self.patch_side / 2

    def corners(self, centres: Points) -> Corners:
        return np.rint(centres - self.patch_side / 2).astype(np.int64)

    def on_tissue(self, xy: Corners) -> Mask:
        """Which patches have their centre on the slide and hold enough tissue."""
        enough = self._tissue_share(xy[:, 0], xy[:, 1]) >= self.min_tissue
        return enough & self.geometry.contains(self.centres(xy))

    def lattice(self, step: Pixels) -> Raster[np.bool_]:
        """Which of the patches that start every `step` pixels are on tissue.

        Each cell is centred on its patch.
        """
        x, y = (
            np.arange(0, max(extent - self.patch_side / 2, 1), step)
            for extent in (self.geometry.width, self.geometry.height)
        )
        on_tissue = self._tissue_share(x[None, :], y[:, None]) >= self.min_tissue
        on_tissue &= self.patch_side / 2 < min(self.geometry.width, self.geometry.height)
        margin = (self.patch_side - step) / 2
        return Raster(on_tissue, step, (margin, margin))

    @cached_property
    def tiles(self) -> Raster[np.bool_]:
        """The lattice of patches that lie edge to edge: what a tile-by-tile run classifies."""
        return self.lattice(self.patch_side)

    def _tissue_share(self, x: NDArray[np.number], y: NDArray[np.number]) -> NDArray[np.float64]:
        rows, columns = self.tissue.values.shape
        left, right = self._cells_spanned(x - self.tissue.origin[0], columns)
        top, bottom = self._cells_spanned(y - self.tissue.origin[1], rows)
        total = self._summed_tissue
        cells = total[bottom, right] - total[top, right] - total[bottom, left] + total[top, left]
        return cells / ((right - left) * (bottom - top))

    def _cells_spanned(
        self, start: NDArray[np.number], limit: int
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The first and past-the-last mask cell of each patch along one axis; never none."""
        first = np.rint(start / self.tissue.cell).astype(np.intp).clip(0, limit - 1)
        end = np.rint((start + self.patch_side) / self.tissue.cell).astype(np.intp)
        return first, end.clip(first + 1, limit)

    @cached_property
    def _summed_tissue(self) -> NDArray[np.int32]:
        padded = np.pad(self.tissue.values, ((1, 0), (1, 0)))
        return padded.cumsum(axis=1, dtype=np.int32).cumsum(axis=0, dtype=np.int32)
