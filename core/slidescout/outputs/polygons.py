"""Makes outlines into polygons that other programs accept."""

from collections.abc import Iterator

import shapely

QUPATH_GRID = 0.01
"""QuPath snaps to this many pixels, and then refuses a polygon that has become invalid."""


def snapped(shape: shapely.Geometry) -> shapely.Polygon | shapely.MultiPolygon:
    """The area of `shape`, valid and on QuPath's grid. It may be empty."""
    if not shapely.is_valid(shape):
        shape = shapely.make_valid(shape, method="structure", keep_collapsed=False)
    if not isinstance(shape, shapely.Polygon | shapely.MultiPolygon):
        shape = shapely.union_all(polygons_in(shape))
    parts = polygons_in(shapely.orient_polygons(shapely.set_precision(shape, QUPATH_GRID)))
    return parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)


def without_holes(shape: shapely.Geometry) -> Iterator[shapely.Polygon]:
    """Pieces that make up `shape`, cut apart through its holes."""
    for polygon in polygons_in(shapely.set_precision(shape, 0)):
        if not (holes := shapely.get_rings(polygon)[1:]).size:
            yield polygon
            continue
        middles = sorted(shapely.bounds(holes)[:, [0, 2]].mean(axis=1))
        left, top, right, bottom = polygon.bounds
        cut = middles[len(middles) // 2]
        for start, end in (left - 1, cut), (cut, right + 1):
            yield from without_holes(polygon & shapely.box(start, top - 1, end, bottom + 1))


def polygons_in(shape: shapely.Geometry) -> list[shapely.Polygon]:
    if isinstance(shape, shapely.Polygon):
        return [] if shape.is_empty else [shape]
    return [polygon for part in getattr(shape, "geoms", ()) for polygon in polygons_in(part)]
