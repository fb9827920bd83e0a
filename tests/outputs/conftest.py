import numpy as np
import pytest
import shapely

from slidescout_contracts import Layer, Outline, Raster, Result, SlideGeometry
from tests.support.analyses import SIDE, analysis_of
from tests.support.browser import browser, tab  # noqa: F401


@pytest.fixture(scope="session")
def corner():
    """A white slide with one black square far from the origin, and one of each overlay on it.

    No size divides another, and the layer has an origin of its own.
    """
    geometry, cell, side, origin = SlideGeometry(100_003, 61_007, 0.25), 64.002, 1793.5, 310.25
    left, top = 54 * side + origin, 32 * side + origin
    overview = np.full((954, 1563, 3), 255, np.uint8)
    rows, columns = (slice(round(at / cell), round((at + side) / cell)) for at in (top, left))
    overview[rows, columns] = 0
    cells = np.full((34, 56), np.nan, np.float32)
    cells[32, 54] = 1
    layer = Layer("Marker", Raster(cells, side, (origin, origin)), ["red", "#00f"], opacity=1)
    box = Outline(shapely.box(left, top, left + side, top + side), "Box", "#00ff00")
    result = Result({}, layers={"marker": layer}, outlines={"box": [box]})
    centre = np.array([left, top]) + side / 2
    return analysis_of(geometry, Raster(overview, cell), result, [centre - SIDE / 2]), centre
