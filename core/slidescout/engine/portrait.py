"""The picture of the whole slide that results are drawn on."""

from contextlib import closing
from typing import TYPE_CHECKING

import numpy as np

from slidescout_contracts import Raster

if TYPE_CHECKING:
    from ..slides.slide import Slide

LONGEST_SIDE = 1200
_LONGEST_READ = 5000


def portrait(slide: Slide, overview: Raster[np.uint8]) -> Raster[np.uint8]:
    """A small slide's overview is too coarse to show, so a sharper one is read if that is cheap."""
    sides = [max(level.width, level.height) for level in slide.info.levels]
    is_cheap = any(LONGEST_SIDE <= side <= _LONGEST_READ for side in sides)
    if max(overview.values.shape) > 0.8 * LONGEST_SIDE or not is_cheap:
        return overview
    cell = sides[0] / LONGEST_SIDE
    with closing(slide.stream([[0, 0]], LONGEST_SIDE, cell * slide.geometry.mpp, 1)) as batches:
        batch = next(batches)
        return Raster(batch.patches[0].copy(), cell) if batch.readable[0] else overview
