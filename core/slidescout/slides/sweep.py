"""Cuts square windows from one plane, top to bottom, so that each tile is decoded once."""

from threading import Lock

import numpy as np

from slidescout_contracts import Corners, SlideError
from slidescout_contracts.reading import Image, Plane

_HELD_BYTES = 96 << 20
_TYPICAL_TILE = (256, 256)

type _Place = tuple[int, int, int]
"""The stripe, row and column of a tile. The sweep passes places in ascending order."""


class _SharedTile:
    """Decoded by the first thread that needs it."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.pixels: Image | None = None
        self.error: str | None = None


class Sweep:
    """Windows are numbered in reading order: the nth has its corner at `corners[order[n]]`.

    A band of decoded tiles is held across the plane. To bound that, a very wide plane is swept in
    vertical stripes, and only the tiles on a seam are decoded twice.
    """

    def __init__(self, plane: Plane, corners: Corners, side: int) -> None:
        self.side = side
        self._plane = plane
        self._tiles: dict[_Place, _SharedTile] = {}
        self._progress = Lock()
        self._finished: dict[int, int] = {}
        self._first_unfinished = 0
        tile_width, tile_height = plane.tile or _TYPICAL_TILE
        column_bytes = 3 * tile_width * (side + 2 * tile_height)
        columns, rows = (corners.clip(0) // (tile_width, tile_height)).T
        stripes = columns // max(1, _HELD_BYTES // column_bytes)
        self.order = np.lexsort((columns, rows, stripes))
        self._corners = corners[self.order]
        self._places = np.column_stack([stripes, rows, columns])[self.order]

    def cut(self, number: int, out: Image) -> None:
        """Fill `out` with a window, or raise `SlideError`. Threads may call this together."""
        x, y = self._corners[number].tolist()
        level = self._plane.level
        left, right = max(x, 0), min(x + self.side, level.width)
        top, bottom = max(y, 0), min(y + self.side, level.height)
        width, height = right - left, bottom - top
        if width < self.side or height < self.side:
            out.fill(255)
        if width <= 0 or height <= 0:
            return
        inside = out[top - y : bottom - y, left - x : right - x]
        if self._plane.tile is None:
            inside[:] = self._plane.read(left, top, width, height)
            return
        stripe = int(self._places[number, 0])
        tile_width, tile_height = self._plane.tile
        across = _overlaps(left, right, tile_width)
        for row, tile_rows, out_rows in _overlaps(top, bottom, tile_height):
            for column, tile_columns, out_columns in across:
                tile = self._tile((stripe, row, column), tile_width, tile_height)
                inside[out_rows, out_columns] = tile[tile_rows, tile_columns]

    def finish(self, numbers: range) -> None:
        """Note that these windows are cut, and drop the tiles that the sweep has now passed."""
        with self._progress:
            self._finished[numbers.start] = numbers.stop
            while self._first_unfinished in self._finished:
                self._first_unfinished = self._finished.pop(self._first_unfinished)
            if self._first_unfinished < len(self.order):
                front = tuple(self._places[self._first_unfinished].tolist())
                for place in list(self._tiles):
                    if place < front:
                        del self._tiles[place]

    def _tile(self, place: _Place, width: int, height: int) -> Image:
        tile = self._tiles.get(place) or self._tiles.setdefault(place, _SharedTile())
        with tile.lock:
            if tile.pixels is None and tile.error is None:
                level, x, y = self._plane.level, place[2] * width, place[1] * height
                size = min(width, level.width - x), min(height, level.height - y)
                try:
                    tile.pixels = self._plane.read(x, y, *size)
                except SlideError as error:
                    tile.error = str(error)
        if tile.pixels is None:
            raise SlideError(tile.error)
        return tile.pixels


def _overlaps(start: int, stop: int, tile: int) -> list[tuple[int, slice, slice]]:
    """Along one axis, each tile under a span: its index, the part of it, and where that goes."""
    overlaps = []
    for index in range(start // tile, (stop - 1) // tile + 1):
        edge = index * tile
        low, high = max(start, edge), min(stop, edge + tile)
        overlaps.append((index, slice(low - edge, high - edge), slice(low - start, high - start)))
    return overlaps
