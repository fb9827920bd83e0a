"""Builds a small picture of the whole slide, block by block."""

import math
from bisect import bisect
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from slidescout_contracts import Corners, Mpp, Raster
from slidescout_contracts.reading import Image, Level, Plane, SlideFile

from .resampling import TOLERANCE, planes_for
from .streaming import stream_plane

_FINEST_MPP = 8.0
_SHORTEST, _LONGEST = 512, 4096
_BLOCK_READ = 1024
_REPAIR_BLOCK = 8
# Were it white, tissue under a corrupt tile would be skipped, and never counted as unreadable.
_UNREADABLE_COLOUR = (200, 140, 190)


def build_overview(file: SlideFile, mpp: Mpp | None) -> tuple[Raster[np.uint8], float]:
    """The picture, and the share of it that lay on corrupt tiles.

    What one level cannot give is taken from a finer one, or else painted like tissue.
    """
    base = file.levels[0]
    finest, coarsest = _cell_limits(max(base.width, base.height), mpp)
    planes = _one_for_each_level(planes_for(file.planes, coarsest), file.levels)
    shrink = math.ceil(finest / TOLERANCE / planes[0].level.downsample)
    cell = planes[0].level.downsample * shrink
    width, height = math.ceil(base.width / cell), math.ceil(base.height / cell)
    block = _REPAIR_BLOCK * max(1, min(_BLOCK_READ // shrink, _SHORTEST) // _REPAIR_BLOCK)
    padded = (height + -height % block, width + -width % block, 3)
    canvas = Raster(np.empty(padded, np.uint8), cell)

    failed = _paint(canvas, planes[0], _lattice(width, height, block), block)
    failed = (failed[:, None] + _lattice(block, block, _REPAIR_BLOCK)).reshape(-1, 2)
    failed = _paint(canvas, planes[0], failed, _REPAIR_BLOCK)
    damage = min(1.0, len(failed) * _REPAIR_BLOCK**2 / (width * height))
    for plane in planes[1:]:
        failed = _paint(canvas, plane, failed, _REPAIR_BLOCK)
    return Raster(canvas.values[:height, :width].copy(), cell), damage


def looks_fluorescent(overview: Image) -> bool:
    """Mostly dark, with next to nothing as pale as glass or eosin."""
    # The last row and column lie partly off the slide, where all is white.
    sample = overview[:-1:4, :-1:4].reshape(-1, 3)
    if not len(sample):
        return False
    return bool(np.median(sample.max(axis=1)) < 60 and (sample.min(axis=1) > 120).mean() < 0.02)


def _cell_limits(extent: int, mpp: Mpp | None) -> tuple[float, float]:
    """The least and most level-0 pixels for one overview pixel."""
    cell = min(_FINEST_MPP / mpp if mpp else math.inf, extent / _SHORTEST)
    finest = max(cell, extent / _LONGEST, 1.0)
    return finest, max(2 * cell, finest)


def _one_for_each_level(planes: Sequence[Plane], levels: Sequence[Level]) -> list[Plane]:
    """The first of those that come from the same stored tiles, and so fail together."""
    starts = [level.downsample / TOLERANCE for level in levels]
    groups = groupby(planes, lambda plane: bisect(starts, plane.level.downsample))
    return [next(group) for _, group in groups]


def _lattice(width: int, height: int, step: int) -> Corners:
    return np.mgrid[0:width:step, 0:height:step].reshape(2, -1).T


def _paint(canvas: Raster[np.uint8], plane: Plane, corners: Corners, block: int) -> Corners:
    """Fill square blocks of the canvas, and return the corners of those that were unreadable."""
    failed = np.zeros(len(corners), np.bool_)
    blocks = canvas.values.reshape(len(canvas.values) // block, block, -1, block, 3)
    xy, batch_size = corners * np.float64(canvas.cell), (_SHORTEST // block) ** 2
    for batch in stream_plane(plane, xy, block * canvas.cell, block, batch_size):
        columns, rows = (corners[batch.rows] // block).T
        batch.patches[~batch.readable] = _UNREADABLE_COLOUR
        blocks[rows, :, columns] = batch.patches
        failed[batch.rows] = ~batch.readable
    return corners[failed]
