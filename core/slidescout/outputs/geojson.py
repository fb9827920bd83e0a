"""Outlines as GeoJSON that QuPath imports."""

import json
import math
from collections.abc import Sequence
from typing import Any

import shapely
from PIL import ImageColor

from slidescout_contracts import Outline, SlideGeometry

QUPATH_GRID = 0.01
"""QuPath snaps to this many pixels, and then refuses a polygon that has become invalid."""


def outlines_geojson(outlines: Sequence[Outline], geometry: SlideGeometry) -> str:
    features = [
        _feature(outline, shape)
        for outline in outlines
        if not (shape := _for_qupath(outline.geometry, geometry)).is_empty
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def _for_qupath(shape: shapely.Geometry, geometry: SlideGeometry) -> shapely.Geometry:
    moved = shapely.transform(shape, lambda xy: xy - geometry.bounds_origin)
    repaired = shapely.make_valid(moved, method="structure", keep_collapsed=False)
    return shapely.orient_polygons(shapely.set_precision(repaired, QUPATH_GRID))


def _feature(outline: Outline, shape: shapely.Geometry) -> dict[str, Any]:
    measured = {key: value for key, value in outline.measurements.items() if math.isfinite(value)}
    return {
        "type": "Feature",
        "geometry": shape.__geo_interface__,
        "properties": {
            "objectType": "annotation",
            "classification": {"name": outline.label, "color": ImageColor.getrgb(outline.colour)},
            "measurements": {key: float(value) for key, value in measured.items()},
        },
    }
