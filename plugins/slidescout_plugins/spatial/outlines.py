"""Between rasters and polygons."""

import contourpy
import numpy as np
import shapely

from slidescout_contracts import Mask, Points, Raster


def trace(region: Raster[np.bool_]) -> list[shapely.Geometry]:
    """The outlines of a region's parts, largest first. They run midway between cell centres."""
    padded = np.pad(region.values, 1).astype(np.float64)
    contours = contourpy.contour_generator(z=padded, fill_type="OuterOffset")
    polygons = []
    for points, offsets in zip(*contours.filled(0.5, 2), strict=True):
        shell, *holes = np.split((points - 0.5) * region.cell + region.origin, offsets[1:-1])
        polygons.append(shapely.Polygon(shell, holes).simplify(0))
    return sorted(polygons, key=lambda polygon: -shapely.area(polygon))


def inside(region: shapely.Geometry, points: Points) -> Mask:
    shapely.prepare(region)
    return shapely.intersects_xy(region, points)
