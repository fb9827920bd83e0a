"""Finds tissue by how its colour differs from the glass."""

import math
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from slidescout_contracts import Mask, Microns, Raster, SlideGeometry
from slidescout_contracts.quality import TissueAndInk
from slidescout_contracts.reading import Image

from . import shapes
from .ink import find_ink
from .options import ColourOptions

_DIMMEST_GLASS = 190
_MOST_GLASS_TINT, _MOST_GLASS_PINK = 20, 9
_LEAST_GLASS_SHARE = 0.02
# Otsu's threshold splits dark from pale tissue if it can, so it may only move within this range.
_STAIN_THRESHOLDS = (5, 8)
_MOST_GREY_TINT, _VIVID = 0.2, 20
_FAINTEST_THREAD, _LEAST_THREAD_SHARE = 8, 0.2
_LACE_RADIUS = Microns(150)
_BLACK = 12
_FAT_CELL_RADIUS = Microns(50)
_THINNEST_BORDER_RADIUS = Microns(25)
_FRINGE = Microns(100)
_WIDEST_RADIUS = 12
_MOST_CELLS, _COARSEST_CELL = 1_200_000, Microns(33)


@dataclass(frozen=True)
class Colour:
    options: ColourOptions

    def detect(self, overview: Raster[np.uint8], geometry: SlideGeometry) -> Raster[np.bool_]:
        overview = _manageable(overview, geometry)

        def radius(length: Microns) -> int:
            return min(max(1, round(geometry.pixels(length) / overview.cell)), _WIDEST_RADIUS)

        channels = _white_balanced(overview.values)
        brightest, darkest = reduce(np.maximum, channels), reduce(np.minimum, channels)
        border = shapes.reaching_the_edge(brightest < _BLACK)
        border = shapes.grown(shapes.opened(border, radius(_THINNEST_BORDER_RADIUS)), 1)
        ink = np.zeros_like(border)
        if self.options.drop_pen:
            image = np.asarray(cv2.merge(channels), np.uint8)
            ink = find_ink(image, Microns(overview.cell * geometry.mpp))
        foreign = ink | border

        cell_mm2 = geometry.mm2(overview.cell**2)
        stained = (_stained(brightest, darkest) | _lacy(channels, radius(_LACE_RADIUS))) & ~foreign
        tissue = shapes.closed(stained, radius(_FAT_CELL_RADIUS))
        tissue = shapes.with_holes_filled(tissue, self.options.max_hole_mm2 / cell_mm2) & ~foreign
        if foreign.any():
            # A stroke leaves slivers of its own rim behind.
            near = shapes.grown(foreign, radius(_FRINGE))
            tissue &= ~near | shapes.opened(tissue, radius(_FAT_CELL_RADIUS))
        # A field of view that is itself no larger than a speck must not be lost.
        least = min(self.options.min_area_mm2 / cell_mm2, tissue.size / 10)
        tissue = shapes.without_specks(tissue, least)
        if border.any():
            # A border is no ink, except that patches must keep clear of it where it meets tissue.
            ink = (ink & ~border) | (border & shapes.grown(tissue, 2 * radius(_FRINGE)))
        return TissueAndInk(tissue, overview.cell, overview.origin, ink=ink)


def _stained(brightest: Image, darkest: Image) -> Mask:
    stain = cv2.subtract(brightest, darkest)
    otsu, _ = cv2.threshold(stain, 0, 255, cv2.THRESH_OTSU)
    # Dirt and the edge of a coverslip have a tint too, but little for how dark they are.
    grey = cv2.convertScaleAbs(cv2.bitwise_not(darkest), alpha=_MOST_GREY_TINT)
    return (stain > int(np.clip(otsu, *_STAIN_THRESHOLDS))) & (stain > np.minimum(grey, _VIVID))


def _lacy(channels: list[Image], radius: int) -> Mask:
    """Fat: a net of membranes, each too thin to show a colour, which together are a little pink."""
    red, green, _ = channels
    dips = cv2.morphologyEx(green, cv2.MORPH_BLACKHAT, np.ones((5, 5), np.uint8))
    threads = (dips >= _FAINTEST_THREAD) & (green >= _DIMMEST_GLASS)
    box = (2 * radius + 1,) * 2
    crowded = cv2.blur(threads * np.uint8(255), box) > 255 * _LEAST_THREAD_SHARE
    return threads & crowded & (cv2.blur(red, box) > cv2.blur(green, box))


def _manageable(overview: Raster[np.uint8], geometry: SlideGeometry) -> Raster[np.uint8]:
    """Shrunk if large, but only so far that a patch still spans several cells."""
    wanted = math.ceil(math.sqrt(overview.values[..., 0].size / _MOST_CELLS))
    factor = max(1, min(wanted, int(geometry.pixels(_COARSEST_CELL) / overview.cell)))
    return Raster(shapes.shrunk(overview.values, factor), factor * overview.cell, overview.origin)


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
