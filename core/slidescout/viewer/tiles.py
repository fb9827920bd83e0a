"""The squares in which a slide and its overlays travel to the browser."""

from dataclasses import dataclass

import numpy as np
import simplejpeg
from numpy.typing import NDArray

from slidescout_contracts import Raster

from ..slides.resampling import resample
from ..slides.slide import Slide

TILE = 256

# Left white, a corrupt part would pass for glass.
_STRIPES = np.where(np.add(*np.ogrid[:TILE, :TILE]) % 32 < 16, 150, 190).astype(np.uint8)
_UNREADABLE = np.dstack([_STRIPES] * 3)


@dataclass(frozen=True)
class Tile:
    level: int
    """Each of its pixels spans `2 ** level` of the slide's."""
    column: int
    row: int

    @property
    def step(self) -> float:
        return 2.0**self.level

    @property
    def corner(self) -> tuple[float, float]:
        return self.column * TILE * self.step, self.row * TILE * self.step


class TissueTiles:
    def __init__(self, slide: Slide) -> None:
        self._slide = slide
        # A slide without a pyramid would otherwise be decoded whole for each coarse view.
        self._overview = slide.overview()

    def jpeg(self, tile: Tile) -> bytes:
        coarse = tile.step >= self._overview.cell
        pixels = self._from_overview(tile) if coarse else self._from_slide(tile)
        return simplejpeg.encode_jpeg(pixels, quality=90)

    def _from_slide(self, tile: Tile) -> NDArray[np.uint8]:
        mpp = self._slide.geometry.mpp * tile.step
        (batch,) = self._slide.stream([tile.corner], TILE, mpp, batch_size=1)
        return batch.patches[0] if batch.readable[0] else _UNREADABLE

    def _from_overview(self, tile: Tile) -> NDArray[np.uint8]:
        overview = self._overview
        ratio = tile.step / overview.cell
        left, top = (round(start / overview.cell) for start in tile.corner)
        side = round(TILE * ratio)
        part = overview.values[top : top + side, left : left + side]
        height, width = (round(length / ratio) for length in part.shape[:2])
        pixels = np.full((TILE, TILE, 3), 255, np.uint8)
        if height and width:
            resample(part, pixels[:height, :width])
        return pixels


def layer_tile(colours: Raster[np.uint8], tile: Tile) -> NDArray[np.uint8]:
    """Each pixel takes the RGBA colour of the cell under its centre."""
    centres = (np.arange(TILE)[:, None] + 0.5) * tile.step + tile.corner
    rows, columns = colours.index(centres)
    pixels = colours.values[rows[:, None], columns]
    extent = np.multiply(colours.values.shape[1::-1], colours.cell)
    off_columns, off_rows = ((centres < colours.origin) | (centres >= extent + colours.origin)).T
    pixels[off_rows] = pixels[:, off_columns] = 0
    return pixels
