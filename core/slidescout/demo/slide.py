"""Lays the textures out as a section with a tumour in it."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..slides.writing import write_pyramid
from . import textures
from .mark import SYNTHETIC
from .textures import SHEET

WIDTH, HEIGHT, MPP = 15_360, 10_240, 0.5
"""Large enough to hold the hotspot box, and to be scouted rather than tiled."""
CELL = 16
"""The layout's grain, in pixels."""
GLASS, FAT, STROMA, TUMOUR = range(4)


def draw_demo_slide(path: Path) -> Path:
    rng = np.random.default_rng(0)
    kinds = _layout(rng)
    sheets = [textures.glass(), textures.fat(rng), textures.stroma(rng), textures.tumour(rng)]
    cells = np.stack(sheets).reshape(len(sheets), SHEET // CELL, CELL, SHEET // CELL, CELL, 3)

    def draw(x: int, y: int, width: int, height: int) -> NDArray[np.uint8]:
        rows, columns = np.ogrid[y // CELL : (y + height) // CELL, x // CELL : (x + width) // CELL]
        block = cells[kinds[rows, columns], rows % cells.shape[1], :, columns % cells.shape[3]]
        return block.swapaxes(1, 2).reshape(height, width, 3)

    return write_pyramid(path, draw, WIDTH, HEIGHT, MPP, description=SYNTHETIC, quality=80)


def _layout(rng: np.random.Generator) -> NDArray[np.intp]:
    shape = HEIGHT // CELL, WIDTH // CELL
    y, x = np.indices(shape) / np.reshape(shape, (2, 1, 1))

    def noise(grain: float) -> NDArray[np.float64]:
        field = ndimage.gaussian_filter(rng.standard_normal(shape), grain, mode="wrap")
        return field / field.std()

    def blob(centre: tuple[float, float], radii: tuple[float, float]) -> NDArray[np.bool_]:
        distance = np.hypot((x - centre[0]) / radii[0], (y - centre[1]) / radii[1])
        return distance + 0.04 * noise(30) < 1

    kinds = np.where(blob((0.5, 0.5), (0.45, 0.43)), STROMA, GLASS)
    kinds[(kinds == STROMA) & blob((0.95, 0.7), (0.18, 0.3))] = FAT
    kinds[(kinds == STROMA) & blob((0.44, 0.48), (0.26, 0.3)) & (noise(6) > -0.5)] = TUMOUR
    return kinds
