"""What each format's parser gives: shapes, and the names that they were drawn under."""

from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from slidescout_contracts import Points

MAX_COORDINATE = 1e9
MAX_CROSSINGS = 10_000
_EDGES_AT_ONCE = 16


@dataclass(frozen=True)
class Mark:
    shape: BaseGeometry
    """A valid area, points, or an open line."""
    names: tuple[str, ...]
    """What may say its group, the most particular first. Blank ones do not count."""


def vertices(elements: Iterable[Element]) -> Points:
    """The `X` and `Y` of XML elements, which have decimal commas in some locales."""
    found = [float(each.attrib[axis].replace(",", ".")) for each in elements for axis in "XY"]
    return checked(np.reshape(found, (-1, 2)))


def checked(coordinates: Points) -> Points:
    wrong = coordinates[~(np.abs(coordinates) < MAX_COORDINATE)]
    if len(wrong):
        raise ValueError(f"{wrong[0]} is not a position on a slide")
    return coordinates


def enclosed(ring: Points) -> BaseGeometry:
    return repaired(shapely.Polygon(ring)) if len(ring) >= 3 else shapely.Polygon()


def repaired(area: BaseGeometry) -> BaseGeometry:
    """Mend an outline that crosses itself.

    `buffer(0)` would lose one lobe of a figure of eight, and the even-odd rule would make a hole
    wherever the pen went round twice.
    """
    if area.is_valid:
        return area
    _require_untangled(area)
    return shapely.make_valid(area, method="structure", keep_collapsed=False)


def _require_untangled(area: BaseGeometry) -> None:
    """Vertices out of order make no outline, and their repair takes the square of their number."""
    corners, ring = shapely.get_coordinates(
        shapely.get_rings(shapely.get_parts(area)), return_index=True
    )
    edges = shapely.linestrings(np.stack([corners[:-1], corners[1:]], 1)[ring[:-1] == ring[1:]])
    tree, crossings = shapely.STRtree(np.asarray(edges)), 0.0
    for start in range(0, len(tree), _EDGES_AT_ONCE):
        some = tree.geometries[start : start + _EDGES_AT_ONCE]
        crossings += tree.query(some, "crosses").shape[1] / 2
        if crossings > MAX_CROSSINGS:
            raise ValueError(
                f"the outline from ({corners[0, 0]:.0f}, {corners[0, 1]:.0f}) crosses itself over "
                f"{MAX_CROSSINGS:,} times, as if its vertices were out of order"
            )
