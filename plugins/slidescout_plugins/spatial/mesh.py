"""Smooth fields over the tiles, in a time that does not depend on how smooth they are."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse

from slidescout_contracts import Mask

type Values = NDArray[np.float32]


class Mesh:
    """Nodes `step` tiles apart, joined to some of the tiles by linear interpolation."""

    def __init__(self, tiles: Mask, step: float) -> None:
        self.step = max(step, 1)
        self._rows, self._columns = (_interpolation(n, self.step) for n in tiles.shape)
        self.shape = (self._rows.shape[1], self._columns.shape[1])
        waves = [(np.pi * np.arange(n, dtype=np.float32) / n / self.step) ** 2 for n in self.shape]
        self.frequencies = np.add.outer(*waves)
        """The square of each cosine's frequency, in radians a tile."""

        rows, columns = np.nonzero(tiles)
        down, row_shares = (each.reshape(-1, 2, 1)[rows] for each in _entries(self._rows))
        across, shares = (each.reshape(-1, 1, 2)[columns] for each in _entries(self._columns))
        nodes, weights = (down * self.shape[1] + across).ravel(), (row_shares * shares).ravel()
        self._reading = sparse.csr_array(
            (weights, nodes, 4 * np.arange(len(rows) + 1)), shape=(len(rows), self.frequencies.size)
        )
        self._spreading = self._reading.T

    def read(self, field: Values) -> Values:
        """The field at the mesh's own tiles, row by row."""
        return self._reading @ field.ravel()

    def raster(self, field: Values) -> Values:
        """The field at every tile."""
        return self._rows @ field @ self._columns.T

    def spread(self, values: NDArray[Any]) -> Values:
        """Share out one value for each of the mesh's tiles among the nodes around it."""
        return (self._spreading @ values.astype(np.float32)).reshape(self.shape)

    def filtered(self, field: Values, gains: Values) -> Values:
        return fft.idctn(fft.dctn(field) * gains)

    def nearby(self, values: NDArray[Any], sigma: float) -> Values:
        """The field of Gaussian sums, in which a value counts about once at its own place."""
        gains = np.exp(-(sigma**2) / 2 * self.frequencies) * (2 * np.pi * (sigma / self.step) ** 2)
        return self.filtered(self.spread(values), gains).clip(0)


def _interpolation(tiles: int, step: float) -> sparse.csr_array:
    """Each row holds one tile's shares in the two nodes beside it."""
    before, past = np.divmod(np.arange(tiles) / step, 1)
    nodes = np.column_stack([before, before + 1]).astype(np.intp).ravel()
    shares = np.column_stack([1 - past, past]).astype(np.float32).ravel()
    shape = (tiles, fft.next_fast_len(nodes[-1] + 1, real=True))
    return sparse.csr_array((shares, nodes, 2 * np.arange(tiles + 1)), shape=shape)


def _entries(matrix: sparse.csr_array) -> tuple[NDArray[np.intp], Values]:
    return matrix.indices, matrix.data
