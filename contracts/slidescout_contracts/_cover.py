"""How much of a patch a mask covers."""

import numpy as np
from numpy.typing import NDArray

from ._geometry import Raster
from ._units import Pixels


class Cover:
    """A summed-area table, so that any patch costs four look-ups."""

    def __init__(self, mask: Raster[np.bool_], side: Pixels) -> None:
        self._mask, self._side = mask, side
        padded = np.pad(mask.values, ((1, 0), (1, 0)))
        self._total = padded.cumsum(axis=1, dtype=np.int32).cumsum(axis=0, dtype=np.int32)

    def share(self, x: NDArray[np.number], y: NDArray[np.number]) -> NDArray[np.float64]:
        """For patches with these left and top edges, which broadcast together."""
        rows, columns = self._mask.values.shape
        left, right = self._cells_spanned(x - self._mask.origin[0], columns)
        top, bottom = self._cells_spanned(y - self._mask.origin[1], rows)
        total = self._total
        cells = total[bottom, right] - total[top, right] - total[bottom, left] + total[top, left]
        return cells / ((right - left) * (bottom - top))

    def _cells_spanned(
        self, start: NDArray[np.number], limit: int
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The first and past-the-last cell of each patch along one axis; never none."""
        first = np.rint(start / self._mask.cell).astype(np.intp).clip(0, limit - 1)
        end = np.rint((start + self._side) / self._mask.cell).astype(np.intp)
        return first, end.clip(first + 1, limit)
