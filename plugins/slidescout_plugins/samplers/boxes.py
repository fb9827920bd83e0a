"""A coarse grid of boxes, each of which holds a few randomly placed patches."""

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Corners, Mask, Points, Raster, Scene

from ..spatial.cells import grown

TRIES = 32


class Boxes:
    """Only the boxes in or beside tissue are kept. They are numbered row by row."""

    def __init__(self, scene: Scene, side: float, rng: np.random.Generator) -> None:
        self._scene, self._side, self._rng = scene, side, rng
        shape = np.ceil(np.divide([scene.geometry.height, scene.geometry.width], side)).astype(int)
        grid = Raster(np.zeros(shape, bool), side)
        grid.values[grid.index(scene.tiles.centres())] = True
        kept = grown(grid.values)
        self._centres = grid.centres(kept)
        self._numbers = grid.with_values(kept.cumsum().reshape(shape) - 1)
        self._placed = np.empty((len(self._centres), 0, 2))

        candidates, on_tissue = self._candidates(np.arange(len(self._centres)))
        self.tiles = on_tissue.mean(axis=1) * (side / scene.patch_side) ** 2
        """How many tiles of tissue each box holds."""
        totals = (candidates * on_tissue[..., None]).sum(axis=1)
        counts = on_tissue.sum(axis=1, keepdims=True).clip(1)
        self.tissue_centres = totals / counts + scene.patch_side / 2
        """The middle of that tissue, where there is any."""

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.isfinite(self._placed[..., 0]).sum(axis=1)

    def holding(self, centres: Points) -> NDArray[np.intp]:
        return self._numbers.at(centres)

    def place(self, wanted: NDArray[np.intp]) -> Corners:
        """Add that many patches to each box, on tissue, and apart from the others if they fit."""
        before = self._placed.shape[1]
        for done in range(wanted.max(initial=0)):
            self._place_one(np.flatnonzero(wanted > done))
        added = self._placed[:, before:].reshape(-1, 2)
        return added[np.isfinite(added[:, 0])].astype(np.int64)

    def _place_one(self, boxes: NDArray[np.intp]) -> None:
        candidates, on_tissue = self._candidates(boxes)
        overlaps = np.zeros_like(on_tissue)
        for earlier in self._placed[boxes].swapaxes(0, 1):
            apart = np.abs(candidates - earlier[:, None])
            overlaps |= np.maximum(apart[..., 0], apart[..., 1]) < self._scene.patch_side
        best = (on_tissue * (2 - overlaps)).argmax(axis=1)
        found = on_tissue.any(axis=1)
        layer = np.full((len(self._centres), 1, 2), np.nan)
        layer[boxes[found], 0] = candidates[found, best[found]]
        self._placed = np.concatenate([self._placed, layer], axis=1)

    def _candidates(self, boxes: NDArray[np.intp]) -> tuple[Corners, Mask]:
        # A pixel short of the edge, so that rounding leaves each centre in its own box.
        reach = self._side / 2 - 1
        jitter = self._rng.uniform(-reach, reach, (len(boxes), TRIES, 2))
        xy = self._scene.corners(self._centres[boxes, None] + jitter)
        return xy, self._scene.on_tissue(xy.reshape(-1, 2)).reshape(-1, TRIES)
