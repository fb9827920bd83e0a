"""Aperio ImageScope's XML: layers of regions, each layer with its own holes."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from slidescout_contracts import Points

from .marks import Mark, enclosed, vertices

_SHAPES = {"0": "area", "1": "rectangle", "2": "ellipse", "3": "arrow", "4": "ruler", "5": "points"}


def imagescope_marks(root: Element) -> Iterator[Mark]:
    for layer in root.iter("Annotation"):
        drawn = [(region, _shape(region)) for region in layer.iter("Region")]
        holes = shapely.STRtree([shape for region, shape in drawn if _is_hole(region)])
        for region, shape in drawn:
            if _is_hole(region):
                continue
            if shape.area:
                near = holes.geometries[holes.query(shape)]
                # A region that was drawn inside a hole is an island.
                shape -= shapely.union_all(near[~shapely.contains_properly(near, shape)])
            text = region.get("Text", "")
            yield Mark(shape, ("" if text == "null" else text, layer.get("Name", "")))


def _is_hole(region: Element) -> bool:
    return region.get("NegativeROA") == "1"


def _shape(region: Element) -> BaseGeometry:
    points = vertices(region.iter("Vertex"))
    # Other programs that write this format name the shape, and leave any number in `Type`.
    kind = region.get("GeoShape", "").casefold() or _SHAPES.get(region.get("Type", "0"))
    if kind is None:
        raise ValueError(f"region {region.get('Id')} has the unknown type {region.get('Type')}")
    if kind in ("arrow", "ruler") or not len(points):
        return shapely.Polygon()
    if kind == "points" or len(points) == 1:
        return shapely.MultiPoint(points)
    if kind == "ellipse":
        return _ellipse_within(points)
    if kind == "rectangle" and len(points) == 2:
        return enclosed(shapely.get_coordinates(shapely.box(*points.ravel())))
    return enclosed(points)


def _ellipse_within(points: Points) -> BaseGeometry:
    low, high = points.min(axis=0), points.max(axis=0)
    circle = shapely.Point((low + high) / 2).buffer(1, quad_segs=32)
    return enclosed(shapely.get_coordinates(affinity.scale(circle, *(high - low) / 2)))
