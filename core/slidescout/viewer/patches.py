"""The classified patches: drawn by round, and found by a click."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Observations, Points

from ..outputs.colours import rgb
from ..outputs.rounds import stages
from .tiles import TILE, Tile

_SMALLEST_SQUARE = 24
"""A patch that would be fewer pixels wide is drawn as a dot."""
_MARGIN = 8
_RIM = 1
"""A mark is 0 where clear, this on a dot's white rim, and then counts the stages."""


class Patches:
    def __init__(self, seen: Observations) -> None:
        self.seen, self.stages = seen, stages(seen)
        self._x, self._y = np.ascontiguousarray(seen.centres.T)
        self._stage = np.zeros(len(seen), np.uint8)
        for index, stage in enumerate(self.stages):
            self._stage[stage.rows] = index
        solid = [(*rgb(stage.colour), 255) for stage in self.stages]
        self._palette = np.array([(0,) * 4, (255,) * 4, *solid], np.uint8)

    def tile(self, tile: Tile, shown: Sequence[int]) -> NDArray[np.uint8]:
        """The patches of the stages with these indexes, the latest on top."""
        side = self.seen.patch_side / tile.step
        as_squares = side >= _SMALLEST_SQUARE
        reach = (TILE / 2 + _MARGIN - 1 + as_squares * side / 2) * tile.step
        x, y = np.add(tile.corner, TILE / 2 * tile.step)
        rows = np.flatnonzero((np.abs(self._x - x) < reach) & (np.abs(self._y - y) < reach))
        rows = rows[np.isin(self._stage[rows], shown)]
        centres = (np.column_stack([self._x[rows], self._y[rows]]) - tile.corner) / tile.step
        draw = _squares if as_squares else _dots
        marks = draw(centres + _MARGIN, self._stage[rows] + _RIM + 1, side)
        return self._palette[marks[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]]

    def nearest(self, x: float, y: float) -> tuple[Observations, float]:
        """The patch under a point, or else the closest, and how many pixels away it is."""
        # By this measure a square that holds the point is always closer than one that does not.
        row = np.maximum(np.abs(self._x - x), np.abs(self._y - y)).argmin()
        patch = self.seen[row : row + 1]
        gaps = np.abs(patch.centres[0] - (x, y)) - patch.patch_side / 2
        return patch, float(np.hypot(*gaps.clip(0)))


def _blank() -> NDArray[np.uint8]:
    """With a margin, so that marks run on from one tile into the next."""
    return np.zeros((TILE + 2 * _MARGIN,) * 2, np.uint8)


def _dots(centres: Points, numbers: NDArray[np.uint8], side: float) -> NDArray[np.uint8]:
    marks, (columns, rows) = _blank(), centres.astype(np.intp).T
    marks[rows, columns] = numbers
    radius = int(np.clip(side / 3, 1, 3))
    dots = np.asarray(cv2.dilate(marks, _disc(radius)), np.uint8)
    if side >= 2 * radius + 3:
        dots[(dots == 0) & (cv2.dilate(marks, _disc(radius + 1)) > 0)] = _RIM
    return dots


def _disc(radius: int) -> NDArray[np.uint8]:
    rows, columns = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return (np.hypot(rows, columns) < radius + 0.5).astype(np.uint8)


def _squares(centres: Points, numbers: NDArray[np.uint8], side: float) -> NDArray[np.uint8]:
    marks = _blank()
    boxes = np.rint(np.hstack([centres - side / 2 + 1, centres + side / 2 - 2])).astype(int)
    for (left, top, right, bottom), number in zip(boxes.tolist(), numbers.tolist(), strict=True):
        cv2.rectangle(marks, (left, top), (right, bottom), number, thickness=2)
    return marks
