"""Synthetic overviews paved with real Kather 2016 tiles, in shapes that could pass for ink."""

import numpy as np
from PIL import Image

from .paving import TILE_MICRONS
from .pens import GLASS, PENS, detect

_CELLS = 6
_GRID = (90, 90)
_SECTION = np.s_[25:85, 5:85]
SHAPES = {
    "sheet": np.s_[35:75, 25:65],
    "nodule": np.s_[50:58, 40:48],
    "band": np.s_[50:57, 10:80],
    "needle core": np.s_[8:16, 10:80],
}
"""In tiles. The needle core lies on glass, and the others within a section."""
_STROKE, _STROKE_AND_MARGIN = np.s_[:, 220:250], np.s_[:, 215:255]


def small_tiles(files):
    """As an overview shows them."""
    size = (_CELLS, _CELLS)
    return np.array([Image.open(it).resize(size, Image.Resampling.BOX) for it in sorted(files)])


def taken_for_ink(shape, tiles, surroundings, stain=1.0, pen=False):
    """The share of the shape. `stain` multiplies its optical density, and `pen` draws across it."""
    rng = np.random.default_rng(0)
    grid, inside = np.full((*_GRID, _CELLS, _CELLS, 3), GLASS, np.uint8), np.zeros(_GRID, bool)
    grid[_SECTION] = rng.choice(surroundings, grid[_SECTION].shape[:2])
    inside[SHAPES[shape]] = True
    grid[inside] = (GLASS * (rng.choice(tiles, inside.sum()) / GLASS) ** stain).clip(0, 255)
    pixels = grid.swapaxes(1, 2).reshape(_GRID[0] * _CELLS, -1, 3)
    inside = inside.repeat(_CELLS, axis=0).repeat(_CELLS, axis=1)
    if pen:
        pixels[_STROKE] = pixels[_STROKE] * np.divide(PENS["black"], 255)
        inside[_STROKE_AND_MARGIN] = False
    return detect(pixels, TILE_MICRONS / _CELLS)[1][inside].mean()
