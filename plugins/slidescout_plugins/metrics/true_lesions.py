"""Tumour outlines as CAMELYON16's evaluation sees them."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from slidescout_contracts import Mask, Microns, Points, Raster, SlideGeometry

CELL = Microns(32 * 0.243)
DILATION = Microns(37.5)
ISOLATED_CELLS_AXIS = Microns(275)

_REACH = int(DILATION / CELL)
_DISC = np.hypot(*np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1]) < DILATION / CELL


def lesions_under(
    points: Points, tumour: shapely.Geometry, geometry: SlideGeometry
) -> tuple[NDArray[np.intp], Mask]:
    """The lesion under each point, or -1; and which lesions are only isolated tumour cells."""
    cell = geometry.pixels(CELL)
    parts = shapely.get_parts(shapely.transform(tumour, lambda xy: xy / cell))
    under = np.full(len(points), -1)
    isolated: list[bool] = []
    # The whole slide is 20 million cells, so each group of outlines gets its own window.
    for window in _windows(parts):
        drawn = rasterised(parts[shapely.intersects(window, parts)], window)
        labels = drawn.with_values(_grown_and_labelled(drawn.values))
        # The window's rim is empty, and points beyond it take the rim's value.
        label = labels.at(points / cell)
        under[label > 0] = label[label > 0] - 1 + len(isolated)
        isolated += [axis * CELL < ISOLATED_CELLS_AXIS for axis in _major_axes(labels.values)]
    return under, np.array(isolated, bool)


def rasterised(parts: NDArray[np.object_], window: shapely.Polygon) -> Raster[np.bool_]:
    """The unit cells whose centres lie in polygons. One that holds no centre gets a cell too."""
    left, top, right, bottom = map(int, window.bounds)
    raster = Raster(np.zeros((bottom - top, right - left), bool), 1.0, (left, top))
    xy, ring = shapely.get_coordinates(shapely.get_rings(parts), return_index=True)
    xy = xy - (left + 0.5, top + 0.5)
    (x0, y0), (x1, y1) = (ends[ring[:-1] == ring[1:]].T for ends in (xy[:-1], xy[1:]))

    # Along a row of centres, each edge that it crosses turns the inside on or off.
    first, end = np.ceil(np.sort([y0, y1], axis=0)).astype(np.intp)
    edge = np.repeat(np.arange(len(first)), end - first)
    row = first[edge] + np.arange(len(edge)) - edge.searchsorted(edge)
    x = x0[edge] + (row - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    np.logical_xor.at(raster.values, (row, np.ceil(x).astype(np.intp)), True)
    np.logical_xor.accumulate(raster.values, axis=1, out=raster.values)

    raster.values[raster.index(shapely.get_coordinates(shapely.point_on_surface(parts)))] = True
    return raster


def _windows(parts: NDArray[np.object_]) -> NDArray[np.object_]:
    """Boxes that lie apart, and so far from their outlines that no lesion reaches a rim."""
    bounds = shapely.bounds(parts[~shapely.is_empty(parts)])
    margin = (_REACH + 2) * np.array([-1, -1, 1, 1])
    boxes = np.asarray(shapely.box(*(np.floor(bounds) + margin).T))
    while len(merged := shapely.get_parts(shapely.union_all(boxes))) < len(boxes):
        boxes = shapely.envelope(merged)
    return boxes


def _grown_and_labelled(drawn: Mask) -> NDArray[np.int32]:
    rim = drawn & ~ndimage.binary_erosion(drawn)
    grown = drawn.copy()
    rows, columns = np.nonzero(rim)
    for down, across in np.argwhere(_DISC) - _REACH:
        grown[rows + down, columns + across] = True
    gaps, _ = ndimage.label(~grown)
    filled = gaps != gaps[0, 0]
    ndimage.label(filled, np.ones((3, 3)), output=gaps)
    return gaps


def _major_axes(labels: NDArray[np.int32]) -> Iterator[float]:
    """Of the ellipse with each region's second moments, in cells."""
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        region = labels[box] == label
        by_row, by_column = region.sum(axis=1), region.sum(axis=0)
        y, x = (
            np.arange(len(counts)) - np.average(np.arange(len(counts)), weights=counts)
            for counts in (by_row, by_column)
        )
        across = np.einsum("ij,j->i", region, x) @ y
        moments = np.array([[by_row @ y**2, across], [across, by_column @ x**2]]) / by_row.sum()
        yield 4 * float(np.sqrt(np.linalg.eigvalsh(moments).max()))
