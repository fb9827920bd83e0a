"""Cuts square windows from one plane, top to bottom, so that each tile is decoded once.

Python runs on one thread at a time, so a job's windows are planned and copied all together. That
leaves one call for each tile, to decode it, and at most one for each patch.
"""

import math
import threading

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Corners, Mask, Patches, SlideError
from slidescout_contracts.reading import Plane

from .resampling import resample
from .tile_store import WHITE, TileStore

_BAND_BYTES = 96 << 20
_JOB_BYTES = 48 << 20
_SHORTEST_RUN, _LONGEST_RUN = 16, 32

type _Integers = NDArray[np.int64]


class TileSweep:
    """Windows are numbered in reading order: the nth has its corner at `corners[order[n]]`.

    A band of decoded tiles is held across the plane. To bound that, a very wide plane is swept in
    vertical stripes, and only the tiles on a seam are decoded twice.
    """

    def __init__(
        self, plane: Plane, tile: tuple[int, int], corners: Corners, side: int, job: int, jobs: int
    ) -> None:
        """`jobs` run at a time. Each cuts at most `self.job` windows, which is at most `job`."""
        self._side, self._tile = side, np.array(tile)
        self._grid = -(-np.array([plane.level.width, plane.level.height]) // tile)
        self._reach = across, down = [(side + length - 2) // length + 1 for length in tile]
        tile_bytes, (columns, rows) = 3 * math.prod(tile), self._grid.tolist()
        most = min(across, columns) * min(down, rows)
        self.job = max(1, min(job, _JOB_BYTES // (most * tile_bytes)))

        stripe_columns = max(1, _BAND_BYTES // (down * tile_bytes))
        column, row = (corners // tile).clip(0, self._grid - 1).T
        stripe_keys = column // stripe_columns * (columns * rows)
        fronts = stripe_keys + row * columns + column
        self.order = np.argsort(fronts, kind="stable")
        self._corners, self._stripe_keys = corners[self.order], stripe_keys[self.order]
        band = min(stripe_columns + across, columns) * down
        capacity = min(band + jobs * self.job * most, len(corners) * most)
        self._store = TileStore(plane, tile, capacity, fronts[self.order])

        # Rows are copied in runs of this many pixels, of which none crosses the edge of a tile.
        shared = int(np.gcd.reduce(corners[:, 0], initial=math.gcd(side, tile[0])))
        self._aligned = shared >= _SHORTEST_RUN
        divisors = (run for run in range(_LONGEST_RUN, 0, -1) if tile[0] % run == 0)
        self._run = shared if self._aligned else next(divisors)
        self._runs = side // shared if self._aligned else (side + self._run - 2) // self._run + 1
        self._scratch = threading.local()

    def cut(self, numbers: range, out: Patches) -> Mask:
        """Fill `out` with windows, and say which were readable. Jobs must start in order."""
        corners = self._corners[numbers.start : numbers.stop]
        keys = self._keys(corners, self._stripe_keys[numbers.start : numbers.stop])
        direct = self._aligned and out.shape[1] == self._side
        wide = out if direct else self._wide_windows()[: len(out)]
        with self._store.holding(numbers, keys.ravel().tolist()) as held:
            slots = np.reshape(held, keys.shape)
            runs = self._store.pixels.reshape(-1, 3 * self._run)
            target = wide.reshape(-1, 3 * self._run)
            runs.take(self._run_numbers(corners, slots).ravel(), axis=0, out=target, mode="clip")
            readable = ~self._store.corrupt[slots].any(axis=(1, 2))
        if not direct:
            lefts = (corners[:, 0] % self._run).tolist()
            for window, left, patch in zip(wide, lefts, out, strict=True):
                resample(window[:, left : left + self._side], patch)
        return readable

    def abandon(self) -> None:
        self._store.abandon()

    def _keys(self, corners: Corners, stripe_keys: _Integers) -> _Integers:
        """`[N, rows, columns]`: the tiles from each window's corner on, white where unneeded."""
        first = corners // self._tile
        last = np.minimum((corners + self._side - 1) // self._tile, self._grid - 1)
        columns = first[:, 0, None, None] + np.arange(self._reach[0])
        rows = first[:, 1, None, None] + np.arange(self._reach[1])[:, None]
        across = (columns >= 0) & (columns <= last[:, 0, None, None])
        down = (rows >= 0) & (rows <= last[:, 1, None, None])
        keys = stripe_keys[:, None, None] + rows * self._grid[0] + columns
        return np.where(across & down, keys, WHITE)

    def _run_numbers(self, corners: Corners, slots: _Integers) -> _Integers:
        """`[N, side, runs]`: where in the store each run of each window lies."""
        (width, height), (x, y) = self._tile.tolist(), (corners % self._tile).T
        in_row, windows = width // self._run, np.arange(len(corners))[:, None]
        column, run = np.divmod(x[:, None] // self._run + np.arange(self._runs), in_row)
        row, line = np.divmod(y[:, None] + np.arange(self._side), height)
        under = slots[windows, :, np.minimum(column, slots.shape[2] - 1)]
        starts = (under * (height * in_row) + run[..., None]).swapaxes(1, 2)
        numbers = starts.reshape(-1, self._runs).take(windows * slots.shape[1] + row, axis=0)
        numbers += (line * in_row)[..., None]
        return numbers

    def _wide_windows(self) -> Patches:
        """This thread's room for windows that are widened to whole runs."""
        if not hasattr(self._scratch, "windows"):
            shape = (self.job, self._side, self._runs * self._run, 3)
            self._scratch.windows = np.empty(shape, np.uint8)
        return self._scratch.windows


class RegionSweep:
    """The same for a plane that takes any rectangle, and keeps its own tiles."""

    def __init__(self, plane: Plane, corners: Corners, side: int, job: int) -> None:
        self._plane, self._side, self.job = plane, side, job
        # Narrow stripes let a small cache hold the tiles that the next row of windows shares.
        self.order = np.lexsort((corners[:, 0], corners[:, 1] // 256, corners[:, 0] // 16_384))
        self._corners = corners[self.order]

    def cut(self, numbers: range, out: Patches) -> Mask:
        readable, level, side = np.ones(len(out), np.bool_), self._plane.level, self._side
        for number, (x, y) in enumerate(self._corners[numbers.start : numbers.stop].tolist()):
            left, right = max(x, 0), min(x + side, level.width)
            top, bottom = max(y, 0), min(y + side, level.height)
            window = np.full((side, side, 3), 255, np.uint8)
            if left < right and top < bottom:
                try:
                    inside = self._plane.read(left, top, right - left, bottom - top)
                    window[top - y : bottom - y, left - x : right - x] = inside
                except SlideError:
                    readable[number] = False
            resample(window, out[number])
        return readable

    def abandon(self) -> None:
        """No job waits for another."""
