"""Finds tissue by how its colour differs from the glass."""

from dataclasses import dataclass

import cv2
import numpy as np

from slidescout_contracts import Mask, Microns, Raster, SlideGeometry
from slidescout_contracts.reading import Image

from . import shapes
from .options import ColourOptions

_DIMMEST_GLASS = 190
_MOST_GLASS_TINT = 14
_LEAST_GLASS_SHARE = 0.02
# Otsu's threshold splits dark from pale tissue if it can, so it may only move within this range.
_STAIN_THRESHOLDS = (5, 8)
_BLACK = 45
_FAT_CELL_RADIUS = Microns(50)
_INK_FRINGE = Microns(25)
_WIDEST_RADIUS = 12


@dataclass(frozen=True)
class Colour:
    options: ColourOptions

    def detect(self, overview: Raster[np.uint8], geometry: SlideGeometry) -> Raster[np.bool_]:
        def radius(length: Microns) -> int:
            return min(max(1, round(geometry.pixels(length) / overview.cell)), _WIDEST_RADIUS)

        red, green, blue = _white_balanced(overview.values)
        brightest = np.maximum(np.maximum(red, green), blue)
        stain = cv2.subtract(brightest, np.minimum(np.minimum(red, green), blue))
        otsu, _ = cv2.threshold(stain, 0, 255, cv2.THRESH_OTSU)
        stained = stain > int(np.clip(otsu, *_STAIN_THRESHOLDS))

        foreign = (brightest < _BLACK) & (stain < _BLACK // 3)
        if self.options.drop_pen:
            foreign |= _pen(red, green, blue)
        foreign = shapes.grown(shapes.opened(foreign, radius(_INK_FRINGE)), radius(_INK_FRINGE))

        cell_mm2 = geometry.mm2(overview.cell**2)
        tissue = shapes.closed(stained & ~foreign, radius(_FAT_CELL_RADIUS))
        tissue = shapes.with_holes_filled(tissue, self.options.max_hole_mm2 / cell_mm2) & ~foreign
        # A field of view that is itself no larger than a speck must not be lost.
        least = min(self.options.min_area_mm2 / cell_mm2, tissue.size / 10)
        return overview.with_values(shapes.without_specks(tissue, least))


def _white_balanced(image: Image) -> list[Image]:
    """The three channels, scaled so that glass is white. With no glass in view, as they are."""
    sample = image[::4, ::4].reshape(-1, 3).T.copy()
    darkest, brightest = sample.min(axis=0), sample.max(axis=0)
    # Pure white is unscanned, and says nothing of the glass.
    scanned = darkest < 255
    glass = scanned & (darkest >= _DIMMEST_GLASS) & (brightest - darkest <= _MOST_GLASS_TINT)
    enough = glass.sum() > _LEAST_GLASS_SHARE * scanned.sum()
    white = np.median(sample[:, glass], axis=1) if enough else (255, 255, 255)
    return [
        cv2.convertScaleAbs(channel, alpha=255 / level)
        for channel, level in zip(cv2.split(image), white, strict=True)
    ]


def _pen(red: Image, green: Image, blue: Image) -> Mask:
    """Haematoxylin and eosin both absorb green most. Green and blue inks absorb red most."""
    return cv2.subtract(green, red) > 12
