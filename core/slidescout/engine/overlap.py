"""Classifies patches that overlap a block at a time."""

from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Corners, ModelCard, Mpp, Probabilities
from slidescout_contracts.quality import Condition, Conditions
from slidescout_contracts.sharing import BlockClassifier

if TYPE_CHECKING:
    from ..slides.slide import Slide
    from ..slides.streaming import Flag

type Rows = NDArray[np.intp]
type Seen = tuple[Rows, Probabilities, Conditions]
"""Some of the places that were asked for, and what was found there."""

_LEAST_GAIN = 1.25
"""A block is worth running when its patches hold this many times its pixels."""


def look_in_blocks(
    slide: Slide, model: BlockClassifier, card: ModelCard, xy: Corners, is_blurred: Flag
) -> Generator[Seen]:
    """Leaves out the patches of a block that holds too few, or that has a corrupt tile."""
    size, reach = card.patch_px, model.block_px - card.patch_px
    # A patch spans whole level-0 pixels, and a block must have the very same scale.
    scale = slide.geometry.patch_side(size, card.mpp) / size
    least = _LEAST_GAIN * (model.block_px / size) ** 2
    groups = [rows for rows in _by_square(xy, int(reach * scale) + 1) if len(rows) >= least]
    if not groups:
        return
    origins = np.array([xy[rows].min(axis=0) for rows in groups])
    with closing(slide.stream(origins, model.block_px, Mpp(scale * slide.geometry.mpp), 1)) as read:
        for batch in read:
            if batch.readable[0]:
                block, rows = batch.patches[0], groups[batch.rows[0]]
                corners = np.rint((xy[rows] - origins[batch.rows]) / scale).astype(np.int64)
                blurred = [is_blurred(block[y : y + size, x : x + size]) for x, y in corners]
                conditions = np.where(blurred, Condition.BLURRED, Condition.CLEAR)
                yield rows, model.predict(block, corners), conditions


def _by_square(xy: Corners, side: int) -> list[Rows]:
    """The rows of the corners in each square of a grid."""
    if not len(xy):
        return []
    column, row = ((xy - xy.min(axis=0)) // side).T
    square = row * (column.max() + 1) + column
    order = square.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(square[order])) + 1)
