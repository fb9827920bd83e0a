"""QuPath's GeoJSON: a feature, a list of them, or a collection."""

from collections.abc import Iterator, Mapping
from typing import Any

import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from .marks import Mark, checked, repaired


def qupath_marks(document: Any, origin: tuple[int, int]) -> Iterator[Mark]:
    """`origin` is the corner of the scanned area, which QuPath counts from."""
    features = document if isinstance(document, list) else document.get("features", [document])
    for feature in features:
        names = (_group(feature.get("properties") or {}),)
        for shape in _shapes(feature.get("geometry", feature)):
            yield Mark(affinity.translate(shape, *origin) if any(origin) else shape, names)


def _group(properties: Mapping[str, Any]) -> str:
    classification = properties.get("classification")
    if isinstance(classification, dict):
        classification = classification.get("name") or ": ".join(classification.get("names", ()))
    return str(classification or properties.get("name") or "")


def _shapes(geometry: dict[str, Any] | None) -> Iterator[BaseGeometry]:
    if geometry is None:
        return
    if geometry["type"] == "GeometryCollection":
        for member in geometry["geometries"]:
            yield from _shapes(member)
        return
    shape = shapely.force_2d(shapely.geometry.shape(geometry))
    coordinates = checked(shapely.get_coordinates(shape))
    is_ruler = shape.geom_type == "LineString" and len(coordinates) == 2
    if not is_ruler:
        yield repaired(shape)
