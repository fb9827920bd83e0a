"""Smooth fields over the tiles, in a time that does not depend on how smooth they are."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Mask

type Values = NDArray[np.float32]


class Mesh:
    """Nodes `step` tiles apart, joined to some of the tiles by linear interpolation."""

    def __init__(self, tiles: Mask, step: float) -> None:
        self.step = max(step, 1)
        self._rows, self._columns = (_between_nodes(n, self.step) for n in tiles.shape)
        self.shape = (_quick_length(self._rows[0]), _quick_length(self._columns[0]))
        waves = [(np.pi * np.arange(n, dtype=np.float32) / n / self.step) ** 2 for n in self.shape]
        self.frequencies = np.add.outer(*waves)
        """The square of each cosine's frequency, in radians a tile."""

        rows, columns = np.divmod(np.flatnonzero(tiles), tiles.shape[1])
        down, row_shares = (each.take(rows, 1)[:, None] for each in self._rows)
        across, shares = (each.take(columns, 1) for each in self._columns)
        self._nodes = (down * self.shape[1] + across).reshape(4, -1)
        self._shares = (row_shares * shares).reshape(4, -1)

    def read(self, field: Values) -> Values:
        """The field at the mesh's own tiles, row by row."""
        return (field.take(self._nodes) * self._shares).sum(axis=0)

    def raster(self, field: Values) -> Values:
        """The field at every tile."""
        (down, row_shares), (across, shares) = self._rows, self._columns
        wide = (field.take(across, 1) * shares).sum(axis=1)
        return (wide[down] * row_shares[..., None]).sum(axis=0)

    def spread(self, values: NDArray[Any]) -> Values:
        """Share out one value for each of the mesh's tiles among the nodes around it."""
        shares = (self._shares * values).ravel()
        totals = np.bincount(self._nodes.ravel(), shares, self.frequencies.size)
        return totals.astype(np.float32).reshape(self.shape)

    def filtered(self, field: Values, gains: Values) -> Values:
        return np.asarray(cv2.idct(cv2.dct(field) * gains.astype(np.float32)), np.float32)

    def nearby(self, values: NDArray[Any], sigma: float) -> Values:
        """The field of Gaussian sums, in which a value counts about once at its own place."""
        gains = np.exp(-(sigma**2) / 2 * self.frequencies) * (2 * np.pi * (sigma / self.step) ** 2)
        return self.filtered(self.spread(values), gains).clip(0)


def _between_nodes(tiles: int, step: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """`[2, tiles]` twice: the nodes on either side of each tile, and its shares in them."""
    before, past = np.divmod(np.arange(tiles) / step, 1)
    nodes, shares = np.stack([before, before + 1]), np.stack([1 - past, past])
    return nodes.astype(np.intp), shares.astype(np.float32)


def _quick_length(nodes: NDArray[np.intp]) -> int:
    """OpenCV's cosine transform needs an even length, and is quickest with small factors."""
    return 2 * cv2.getOptimalDFTSize(int(nodes.max()) // 2 + 1)
