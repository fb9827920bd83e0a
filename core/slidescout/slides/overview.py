"""Builds a small picture of the whole slide, block by block."""

import math
from collections.abc import Sequence

import numpy as np

from slidescout_contracts import Corners, Mpp, Raster
from slidescout_contracts.reading import Image, Plane

from .resampling import TOLERANCE, planes_for
from .streaming import stream_plane

_FINEST_MPP = 8.0
_SHORTEST, _LONGEST = 512, 4096
_BLOCK_READ = 1024
_REPAIR_BLOCK = 8
# Were it white, tissue under a corrupt tile would be skipped, and never counted as unreadable.
_UNREADABLE_COLOUR = (200, 140, 190)


def build_overview(planes: Sequence[Plane], mpp: Mpp | None) -> Raster[np.uint8]:
    """What one plane cannot give is taken from a finer one, or else painted like tissue."""
    base = planes[0].level
    finest, coarsest = _cell_limits(max(base.width, base.height), mpp)
    cheapest, *finer = planes_for(planes, coarsest)
    shrink = math.ceil(finest / TOLERANCE / cheapest.level.downsample)
    cell = cheapest.level.downsample * shrink
    width, height = math.ceil(base.width / cell), math.ceil(base.height / cell)
    picture = Raster(np.empty((height, width, 3), np.uint8), cell)

    block = _REPAIR_BLOCK * max(1, min(_BLOCK_READ // shrink, _SHORTEST) // _REPAIR_BLOCK)
    failed = _paint(picture, cheapest, _lattice(width, height, block), block)
    failed = (failed[:, None] + _lattice(block, block, _REPAIR_BLOCK)).reshape(-1, 2)
    for plane in (cheapest, *finer):
        failed = _paint(picture, plane, failed, _REPAIR_BLOCK)
    return picture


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


def _lattice(width: int, height: int, step: int) -> Corners:
    return np.mgrid[0:width:step, 0:height:step].reshape(2, -1).T


def _paint(picture: Raster[np.uint8], plane: Plane, corners: Corners, block: int) -> Corners:
    """Fill square blocks of the picture, and return the corners of those that were unreadable."""
    failed = np.zeros(len(corners), np.bool_)
    xy = corners * np.float64(picture.cell)
    for batch in stream_plane(plane, xy, block * picture.cell, block, batch_size=1):
        (x, y), pixels = corners[batch.rows[0]], batch.patches[0]
        target = picture.values[y : y + block, x : x + block]
        failed[batch.rows] = ~batch.readable
        height, width = target.shape[:2]
        target[:] = pixels[:height, :width] if batch.readable[0] else _UNREADABLE_COLOUR
    return corners[failed]
