"""Draws layers and outlines over the slide's overview."""

import io
from collections.abc import Iterable

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from slidescout_contracts import Layer, Outline, Raster, SlideGeometry

LONGEST_SIDE = 1200


class Canvas:
    """The whole slide at one scale: pixel (0, 0) starts at the slide's corner."""

    def __init__(self, overview: Raster[np.uint8], geometry: SlideGeometry) -> None:
        self._scale = LONGEST_SIDE / max(geometry.width, geometry.height)
        self._size = (
            max(1, round(geometry.width * self._scale)),
            max(1, round(geometry.height * self._scale)),
        )
        rows, columns = overview.values.shape[:2]
        covered = (
            min(geometry.width / overview.cell, columns),
            min(geometry.height / overview.cell, rows),
        )
        self._slide = Image.fromarray(overview.values).resize(
            self._size, Image.Resampling.BILINEAR, box=(0, 0, *covered), reducing_gap=2
        )

    def draw(self, layer: Layer, outlines: Iterable[Outline] = ()) -> Image.Image:
        raster = layer.raster
        step = 1 / (self._scale * raster.cell)
        left, top = (-start / raster.cell for start in raster.origin)
        overlay = Image.fromarray(_coloured(layer)).transform(
            self._size, Image.Transform.AFFINE, (step, 0, left, 0, step, top)
        )
        # Stain would tint the layer's colours, so the tissue under it is drawn in grey.
        painted = Image.fromarray(np.asarray(overlay)[..., 3] > 0)
        picture = Image.composite(self._slide.convert("L").convert("RGB"), self._slide, painted)
        picture.paste(overlay, mask=overlay)
        pen = ImageDraw.Draw(picture)
        for outline in outlines:
            for ring in shapely.get_rings(shapely.get_parts(outline.geometry)):
                xy = (shapely.get_coordinates(ring) * self._scale).ravel().tolist()
                pen.line(xy, "white", width=5, joint="curve")
                pen.line(xy, outline.colour, width=3, joint="curve")
        return picture


def palette(layer: Layer) -> NDArray[np.uint8]:
    """One colour for each category, or 256 steps from the low limit to the high."""
    stops = np.array([ImageColor.getrgb(colour) for colour in layer.colours], np.uint8)
    if layer.categories:
        return stops
    steps = np.linspace(0, len(stops) - 1, 256)
    channels = [np.interp(steps, np.arange(len(stops)), channel) for channel in stops.T]
    return np.rint(channels).astype(np.uint8).T


def encoded(picture: Image.Image, image_format: str) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, image_format, compress_level=1, quality=85)
    return buffer.getvalue()


def _coloured(layer: Layer) -> NDArray[np.uint8]:
    colours, values = palette(layer), layer.raster.values
    clear = np.isnan(values)
    if not layer.categories:
        low, high = layer.limits
        values = (values - low) * (255 / (high - low)) + 0.5
    index = np.where(clear, 0, values).clip(0, len(colours) - 1).astype(np.uint16)
    alpha = ~clear * np.uint8(255 * layer.opacity)
    return np.dstack([colours[index], alpha])
