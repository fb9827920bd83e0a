"""Finds tissue by how its colour differs from the glass."""

from dataclasses import dataclass

import cv2
import numpy as np

from slidescout_contracts import Mask, Microns, Raster, SlideGeometry
from slidescout_contracts.reading import Image

from . import shapes
from .options import ColourOptions

_DIMMEST_GLASS = 190
_MOST_GLASS_TINT, _MOST_GLASS_PINK = 20, 9
_LEAST_GLASS_SHARE = 0.02
# Otsu's threshold splits dark from pale tissue if it can, so it may only move within this range.
_STAIN_THRESHOLDS = (5, 8)
_BLACK = 30
# Dark tissue is strongly coloured. Black ink, even over tissue, is close to grey.
_BRIGHTEST_INK, _MOST_INK_TINT = 120, 28
_FAT_CELL_RADIUS = Microns(50)
_THINNEST_STROKE_RADIUS = Microns(25)
_INK_FRINGE = Microns(100)
_WIDEST_RADIUS = 12
_MOST_CELLS = 3_000_000


@dataclass(frozen=True)
class Colour:
    options: ColourOptions

    def detect(self, overview: Raster[np.uint8], geometry: SlideGeometry) -> Raster[np.bool_]:
        overview = _manageable(overview)

        def radius(length: Microns) -> int:
            return min(max(1, round(geometry.pixels(length) / overview.cell)), _WIDEST_RADIUS)

        red, green, blue = _white_balanced(overview.values)
        brightest = np.maximum(np.maximum(red, green), blue)
        stain = cv2.subtract(brightest, np.minimum(np.minimum(red, green), blue))
        otsu, _ = cv2.threshold(stain, 0, 255, cv2.THRESH_OTSU)
        stained = stain > int(np.clip(otsu, *_STAIN_THRESHOLDS))

        greyish, foreign = stain < _MOST_INK_TINT, brightest < _BLACK
        if self.options.drop_pen:
            foreign |= (greyish & (brightest < _BRIGHTEST_INK)) | _is_green_or_blue(red, green)
        foreign = shapes.opened(foreign, radius(_THINNEST_STROKE_RADIUS))
        foreign |= shapes.grown(foreign, radius(_INK_FRINGE)) & greyish

        cell_mm2 = geometry.mm2(overview.cell**2)
        tissue = shapes.closed(stained & ~foreign, radius(_FAT_CELL_RADIUS))
        tissue = shapes.with_holes_filled(tissue, self.options.max_hole_mm2 / cell_mm2) & ~foreign
        # A field of view that is itself no larger than a speck must not be lost.
        least = min(self.options.min_area_mm2 / cell_mm2, tissue.size / 10)
        return overview.with_values(shapes.without_specks(tissue, least))


def _manageable(overview: Raster[np.uint8]) -> Raster[np.uint8]:
    """Halved if large: a patch still spans several cells, and the work is a quarter."""
    if overview.values[..., 0].size <= _MOST_CELLS:
        return overview
    halved = cv2.resize(overview.values, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return Raster(np.asarray(halved, np.uint8), 2 * overview.cell, overview.origin)


def _white_balanced(image: Image) -> list[Image]:
    """The three channels, scaled so that glass is white. With no glass in view, as they are."""
    sample = image[::4, ::4].reshape(-1, 3).T.astype(np.int16, order="C")
    darkest, brightest = sample.min(axis=0), sample.max(axis=0)
    # Pure white is unscanned, and says nothing of the glass.
    scanned = darkest < 255
    glass = scanned & (darkest >= _DIMMEST_GLASS) & (brightest - darkest <= _MOST_GLASS_TINT)
    glass &= sample[0] - sample[1] <= _MOST_GLASS_PINK
    enough = glass.sum() > _LEAST_GLASS_SHARE * scanned.sum()
    white = np.median(sample[:, glass], axis=1) if enough else (255, 255, 255)
    return [
        np.asarray(cv2.convertScaleAbs(channel, alpha=255 / level), np.uint8)
        for channel, level in zip(cv2.split(image), white, strict=True)
    ]


def _is_green_or_blue(red: Image, green: Image) -> Mask:
    """These inks absorb far more red than green. Haematoxylin and eosin do not."""
    return green > cv2.convertScaleAbs(red, alpha=1.1, beta=4)
