"""Draws layers and outlines over the slide's overview."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from slidescout_contracts import Layer, Outline, Raster, SlideGeometry
from slidescout_contracts.reading import Image

from ..engine.portrait import LONGEST_SIDE
from .colours import coloured, rgb
from .polygons import polygons_in
from .shrinking import no_finer_than

_FRACTION_BITS = 4


@dataclass(frozen=True)
class ScaleBar:
    text: str
    share: float
    """Its length, as a share of the slide's width."""


class Canvas:
    """The whole slide at one scale: pixel (0, 0) starts at the slide's corner."""

    def __init__(self, overview: Raster[np.uint8], geometry: SlideGeometry) -> None:
        self.geometry = geometry
        self.scale = LONGEST_SIDE / max(geometry.width, geometry.height)
        self.width = max(1, round(geometry.width * self.scale))
        self.height = max(1, round(geometry.height * self.scale))
        self.slide = self._resized(overview)
        pale = cv2.cvtColor(self.slide, cv2.COLOR_RGB2GRAY) // 2 + 128
        self._grey = cv2.cvtColor(pale, cv2.COLOR_GRAY2RGB)

    def draw(self, layer: Layer | None, outlines: Iterable[Outline] = ()) -> Image:
        picture = self.slide.copy()
        if layer:
            overlay = self._laid_over(no_finer_than(layer, 1 / self.scale))
            colours = cv2.cvtColor(overlay, cv2.COLOR_RGBA2RGB)
            # Stain would tint the layer's colours, so the tissue under it is in pale grey.
            mixed = cv2.addWeighted(colours, layer.opacity, self._grey, 1 - layer.opacity, 0)
            cv2.copyTo(mixed, cv2.extractChannel(overlay, 3), picture)
        return self._outlined(picture, outlines)

    def rings(self, outlines: Iterable[Outline]) -> list[NDArray[np.float64]]:
        """Their edges in the canvas's pixels, without the detail that it cannot show."""
        parts = [part for each in outlines for part in polygons_in(each.geometry)]
        rings = shapely.simplify(shapely.get_rings(parts or None), 0.3 / self.scale)
        xy, ring_of = shapely.get_coordinates(rings, return_index=True)
        return np.split(xy * self.scale, np.flatnonzero(np.diff(ring_of)) + 1) if len(xy) else []

    def thumbnail(self, outlines: Iterable[Outline], side: int = 200) -> Image:
        shrink = side / LONGEST_SIDE
        size = math.ceil(self.width * shrink), math.ceil(self.height * shrink)
        small = np.asarray(cv2.resize(self.slide, size, interpolation=cv2.INTER_AREA), np.uint8)
        return self._outlined(small, outlines, shrink)

    @property
    def scale_bar(self) -> ScaleBar:
        """The longest round length within a quarter of the width."""
        width_um = self.geometry.width * self.geometry.mpp
        decade = 10 ** math.floor(math.log10(width_um / 4))
        length = max(step * decade for step in (1, 2, 5) if step * decade <= width_um / 3.99)
        text = f"{length / 1000:g} mm" if length >= 1000 else f"{length:g} µm"
        return ScaleBar(text, length / width_um)

    def _outlined(self, picture: Image, outlines: Iterable[Outline], shrink: float = 1) -> Image:
        by_colour: dict[str, list[Outline]] = {}
        for outline in outlines:
            by_colour.setdefault(outline.colour, []).append(outline)
        for colour, group in by_colour.items():
            rings = [ring * shrink for ring in self.rings(group)]
            stroke(picture, rings, rgb("white"), 4)
            stroke(picture, rings, rgb(colour), 2)
        return picture

    def _resized(self, overview: Raster[np.uint8]) -> Image:
        pixels, zoom = overview.values, overview.cell * self.scale
        if zoom < 1:
            # Averaging is quick only by whole factors, and never goes below one pixel.
            factor = min(max(1, round(1 / zoom)), *pixels.shape[:2])
            shrink = 1 / factor
            pixels = np.asarray(cv2.resize(pixels, None, None, shrink, shrink, cv2.INTER_AREA))
            overview = Raster(pixels, overview.cell * factor, overview.origin)
        return self._warped(overview, cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)

    def _laid_over(self, layer: Layer) -> Image:
        cells = layer.raster.with_values(coloured(layer))
        return self._warped(cells, cv2.INTER_NEAREST, cv2.BORDER_CONSTANT)

    def _warped(self, raster: Raster[np.uint8], interpolation: int, border: int) -> Image:
        zoom = raster.cell * self.scale
        # OpenCV counts from the centre of the first pixel.
        x, y = (start * self.scale + (zoom - 1) / 2 for start in raster.origin)
        matrix, size = np.array([[zoom, 0, x], [0, zoom, y]]), (self.width, self.height)
        return np.asarray(cv2.warpAffine(raster.values, matrix, size, None, interpolation, border))


def stroke(
    picture: Image, rings: Sequence[NDArray[np.float64]], colour: Sequence[int], width: int
) -> None:
    points = [((ring - 0.5) * 2**_FRACTION_BITS).astype(np.int32) for ring in rings]
    cv2.polylines(picture, points, True, colour, width, cv2.LINE_AA, _FRACTION_BITS)
