"""The calls on a slide, tile by tile."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import STROMA, TUMOUR, Mask, Observations, Scene

from .mesh import Values

OTHER = 2


@dataclass(frozen=True, eq=False)
class Tally:
    """A look is a tile that holds the centre of a patch, or of several. Looks go row by row."""

    tissue: Mask
    tile_um: float
    looked: Mask
    calls: Values
    """`[3, looks]`: the shares of a look's patches called tumour, stroma and anything else."""

    @classmethod
    def of(cls, scene: Scene, seen: Observations, kinds: NDArray[np.intp] | None = None) -> Self:
        kind = kinds_of(seen) if kinds is None else kinds
        looked = np.zeros_like(scene.tiles.values)
        tiles = np.ravel_multi_index(scene.tiles.index(seen.centres), looked.shape)
        looked.flat[tiles] = True
        look = np.flatnonzero(looked).searchsorted(tiles)
        counts = np.stack([np.bincount(look[kind == k], minlength=looked.sum()) for k in range(3)])
        calls = (counts / counts.sum(axis=0)).astype(np.float32)
        return cls(scene.tiles.values, scene.patch_side * scene.geometry.mpp, looked, calls)

    @property
    def hits(self) -> Values:
        return self.calls[0]

    @property
    def tile_mm2(self) -> float:
        return (self.tile_um / 1000) ** 2


def kinds_of(seen: Observations) -> NDArray[np.intp]:
    """0 for tumour, 1 for stroma if the model knows it, and 2 for anything else."""
    stroma = STROMA in seen.roles and seen.called(STROMA)
    return np.where(seen.called(TUMOUR), 0, np.where(stroma, 1, OTHER))
