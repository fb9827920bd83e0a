"""Random samples that are spread evenly."""

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Points

PLASTIC_NUMBER = 1.324717957244746


def even_ranks(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.float64]:
    """A rank for each cell, uniform from 0 to 1. The cells below any rank are evenly spread.

    So a sample can be made denser anywhere without losing a cell. The steps are irrational, and
    fall in with no stripes in the tissue.
    """
    rows, columns = np.indices(shape, sparse=True)
    return (rng.random() + columns / PLASTIC_NUMBER + rows / PLASTIC_NUMBER**2) % 1


def spread_by_need(
    points: Points, cell: float, need: NDArray[np.floating], count: int, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Choose up to `count` points of a lattice, as densely as they are needed, without clumps."""
    if count < 1 or not len(points):
        return np.empty(0, np.intp)
    along_curve = _along_curve(points, cell)
    total = need[along_curve].cumsum(dtype=np.float64)
    marks = (np.arange(count) + rng.random()) / count * total[-1]
    return along_curve[np.unique(total.searchsorted(marks))]


def spread_evenly(
    points: Points, cell: float, count: int, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Choose `count` points of a lattice, each with the same chance, without clumps or gaps.

    The points are cut into equal runs along a Hilbert curve, and each run gives one.
    """
    if count >= len(points):
        return np.arange(len(points))
    along_curve = _along_curve(points, cell)
    # Runs differ in length by one. Shuffling them gives each point the same chance.
    lengths = rng.permutation(np.bincount(np.arange(len(points)) % count))
    return along_curve[lengths.cumsum() - 1 - rng.integers(lengths)]


def _along_curve(points: Points, cell: float) -> NDArray[np.intp]:
    cells = np.rint((points - points.min(axis=0)) / cell).astype(np.int64)
    return _hilbert_distance(*cells.T).argsort()


def _hilbert_distance(x: NDArray[np.int64], y: NDArray[np.int64]) -> NDArray[np.int64]:
    distance = np.zeros_like(x)
    for bit in reversed(range(int(max(x.max(), y.max())).bit_length())):
        right, up = (x >> bit) & 1, (y >> bit) & 1
        distance = 4 * distance + ((3 * right) ^ up)
        mirrored = (up == 0) & (right == 1)
        x, y = np.where(mirrored, ~x, x), np.where(mirrored, ~y, y)
        x, y = np.where(up == 0, y, x), np.where(up == 0, x, y)
    return distance
