"""All that samplers and aggregators know of a slide, short of its pixels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ._annotations import Annotations
from ._cover import Cover
from ._geometry import Raster, SlideGeometry
from ._units import Corners, Mask, Pixels, Points

_MOST_INK = 0.05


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
        """Which patches have their centre on the slide, hold enough tissue and are clear of ink."""
        return self._usable(xy[:, 0], xy[:, 1]) & self.geometry.contains(self.centres(xy))

    def lattice(self, step: Pixels) -> Raster[np.bool_]:
        """Which of the patches that start every `step` pixels are on tissue.

        Each cell is centred on its patch.
        """
        x, y = (
            np.arange(0, max(extent - self.patch_side / 2, 1), step)
            for extent in (self.geometry.width, self.geometry.height)
        )
        on_tissue = self._usable(x[None, :], y[:, None])
        on_tissue &= self.patch_side / 2 < min(self.geometry.width, self.geometry.height)
        margin = (self.patch_side - step) / 2
        return Raster(on_tissue, step, (margin, margin))

    @cached_property
    def tiles(self) -> Raster[np.bool_]:
        """The lattice of patches that lie edge to edge: what a tile-by-tile run classifies."""
        return self.lattice(self.patch_side)

    def _usable(self, x: NDArray[np.number], y: NDArray[np.number]) -> Mask:
        usable = self._tissue_cover.share(x, y) >= self.min_tissue
        if self._ink_cover:
            usable &= self._ink_cover.share(x, y) <= _MOST_INK
        return usable

    @cached_property
    def _tissue_cover(self) -> Cover:
        return Cover(self.tissue, self.patch_side)

    @cached_property
    def _ink_cover(self) -> Cover | None:
        return Cover(self.ink, self.patch_side) if self.ink and self.ink.values.any() else None
