"""Random samples that are spread evenly."""

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Points


def spread_evenly(
    points: Points, cell: float, count: int, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Choose `count` points of a lattice, each with the same chance, without clumps or gaps.

    The points are cut into equal runs along a Hilbert curve, and each run gives one.
    """
    if count >= len(points):
        return np.arange(len(points))
    cells = np.rint((points - points.min(axis=0)) / cell).astype(np.int64)
    along_curve = _hilbert_distance(*cells.T).argsort()
    # Runs differ in length by one. Shuffling them gives each point the same chance.
    lengths = rng.permutation(np.bincount(np.arange(len(points)) % count))
    return along_curve[lengths.cumsum() - 1 - rng.integers(lengths)]


def _hilbert_distance(x: NDArray[np.int64], y: NDArray[np.int64]) -> NDArray[np.int64]:
    distance = np.zeros_like(x)
    for bit in reversed(range(int(max(x.max(), y.max())).bit_length())):
        right, up = (x >> bit) & 1, (y >> bit) & 1
        distance = 4 * distance + ((3 * right) ^ up)
        mirrored = (up == 0) & (right == 1)
        x, y = np.where(mirrored, ~x, x), np.where(mirrored, ~y, y)
        x, y = np.where(up == 0, y, x), np.where(up == 0, x, y)
    return distance
