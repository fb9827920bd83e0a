"""What the report's map is made of. Its size is bounded, however much a slide has to show."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slidescout_contracts import Layer, Observations, Outline, Raster, Scene

from .colours import Legend, hex_colour, legend_of
from .encoding import data_url, jpeg, layer_png
from .overlays import Overlays
from .pictures import Canvas, stroke
from .rounds import Stage, stages
from .shrinking import halved, no_finer_than

SLIDE_BYTES, LAYER_BYTES, MARK_BYTES = 400_000, 500_000, 150_000
"""For the slide's picture, for all layers, and for each of all outlines and all points."""
_BYTES_A_VERTEX = 11


@dataclass(frozen=True)
class Sheet:
    """A layer as an image, placed in the canvas's pixels."""

    legend: Legend
    opacity: float
    url: str
    box: tuple[float, float, float, float]
    """x, y, width and height."""


@dataclass(frozen=True)
class Marks:
    """Outlines or points of one colour: an SVG path, or an image if that would be too long."""

    label: str
    colour: str
    count: int
    path: str = ""
    sheet: Sheet | None = None


class SlideMap:
    def __init__(self, canvas: Canvas, overlays: Overlays, scene: Scene, seen: Observations):
        self.canvas = canvas
        self.url = data_url(jpeg(canvas.slide, SLIDE_BYTES), "jpeg")
        self.dot = max(0.8 * seen.patch_side * canvas.scale, 5)
        layers, groups, rounds = overlays.layers.values(), overlays.by_caption(), stages(seen)
        self.layers = [self._sheet(layer, LAYER_BYTES / len(layers)) for layer in layers]
        self.outlines = [
            self._outlines(caption, outlines, MARK_BYTES / len(groups))
            for caption, outlines in groups.items()
        ]
        self.points = [self._points(stage, scene, seen) for stage in rounds]

    def _sheet(self, layer: Layer, most_bytes: float) -> Sheet:
        scale = self.canvas.scale
        layer = no_finer_than(layer, 0.999 / scale)
        while len(image := layer_png(layer)) > most_bytes and max(layer.raster.values.shape) > 32:
            layer = halved(layer)
        (x, y), (rows, columns) = layer.raster.origin, layer.raster.values.shape
        cell = layer.raster.cell * scale
        box = x * scale, y * scale, columns * cell, rows * cell
        return Sheet(legend_of(layer), layer.opacity, data_url(image, "png"), box)

    def _outlines(self, caption: str, outlines: Sequence[Outline], most_bytes: float) -> Marks:
        canvas, colour = self.canvas, hex_colour(outlines[0].colour)
        rings = canvas.rings(outlines)
        if sum(map(len, rings)) * _BYTES_A_VERTEX <= most_bytes:
            corners = (" ".join(map("{:.1f}".format, ring.ravel().tolist())) for ring in rings)
            return Marks(caption, colour, len(outlines), "".join(f"M{each}Z" for each in corners))
        drawn = np.zeros((canvas.height, canvas.width), np.uint8)
        stroke(drawn, rings, [255], 1)
        sheet = self._mask(Raster(drawn > 64, 1 / canvas.scale), colour, most_bytes)
        return Marks(caption, colour, len(outlines), sheet=sheet)

    def _points(self, stage: Stage, scene: Scene, seen: Observations) -> Marks:
        centres = seen.centres[stage.rows]
        if len(seen) * _BYTES_A_VERTEX <= MARK_BYTES:
            path = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in (centres * self.canvas.scale).tolist())
            return Marks(stage.label, stage.colour, len(centres), path)
        visited = scene.tiles.holding(centres)
        sheet = self._mask(scene.tiles.with_values(visited), stage.colour, MARK_BYTES / 7)
        return Marks(stage.label, stage.colour, len(centres), sheet=sheet)

    def _mask(self, mask: Raster[np.bool_], colour: str, most_bytes: float) -> Sheet:
        cells = mask.with_values(np.where(mask.values, np.float32(0), np.float32("nan")))
        return self._sheet(Layer("", cells, [colour], categories=[""], opacity=0.8), most_bytes)
