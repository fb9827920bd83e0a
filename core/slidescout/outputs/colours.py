"""What colour each cell of a layer is, and the legend that says so."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from slidescout_contracts import Layer

STEPS = 255
"""Of a continuous layer. With one more for clear cells, they fill a PNG's palette."""


@dataclass(frozen=True)
class Legend:
    title: str
    colours: list[str]
    """`#rrggbb`: one for each category, or else the stops of a ramp from `low` to `high`."""
    categories: list[str]
    low: str
    high: str


def legend_of(layer: Layer) -> Legend:
    low, high = (f"{limit:g}" for limit in layer.limits)
    colours = [hex_colour(colour) for colour in layer.colours]
    return Legend(layer.title, colours, [*layer.categories], low, high)


def rgb(colour: str) -> tuple[int, ...]:
    return ImageColor.getrgb(colour)[:3]


def hex_colour(colour: str) -> str:
    """Only a colour comes out of this, so a page may use it as one."""
    return f"#{bytes(rgb(colour)).hex()}"


def palette(layer: Layer) -> NDArray[np.uint8]:
    """One RGB colour for each category, or for each step from the low limit to the high."""
    stops = np.array([rgb(colour) for colour in layer.colours], np.uint8)
    if layer.categories:
        return stops
    steps = np.linspace(0, len(stops) - 1, STEPS)
    channels = [np.interp(steps, np.arange(len(stops)), channel) for channel in stops.T]
    return np.rint(channels).astype(np.uint8).T


def palette_rows(layer: Layer) -> NDArray[np.uint16]:
    """Each cell's row of `palette`. A clear cell has the one after the last."""
    values, count = layer.raster.values, len(layer.colours) if layer.categories else STEPS
    if not layer.categories:
        low, high = layer.limits
        values = (values - low) * ((STEPS - 1) / (high - low or 1)) + 0.5
    return np.where(np.isnan(values), count, values.clip(0, count - 1)).astype(np.uint16)


def coloured(layer: Layer) -> NDArray[np.uint8]:
    """RGBA, a pixel for each cell. Cells are clear or solid: `layer.opacity` is yours to apply."""
    solid = np.pad(palette(layer), ((0, 0), (0, 1)), constant_values=255)
    return np.pad(solid, ((0, 1), (0, 0))).take(palette_rows(layer), axis=0)
