"""ASAP's XML, which CAMELYON16 and CAMELYON17 come in."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import shapely

from .marks import Mark, enclosed, vertices


def asap_marks(root: Element) -> Iterator[Mark]:
    for annotation in root.iter("Annotation"):
        coordinates = annotation.iter("Coordinate")
        points = vertices(sorted(coordinates, key=lambda each: int(each.get("Order", 0))))
        group = annotation.get("PartOfGroup", "None")
        names = () if group == "None" else (group,)
        match annotation.get("Type", "Polygon").casefold():
            case "polygon" | "rectangle" | "spline":
                yield Mark(enclosed(points), names)
            case "dot" | "pointset":
                yield Mark(shapely.MultiPoint(points), names)
            case "measurement":
                pass
            case other:
                raise ValueError(f"'{annotation.get('Name')}' has the unknown type '{other}'")
