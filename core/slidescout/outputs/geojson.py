"""Outlines and tiles as GeoJSON that QuPath imports. Its origin is the scanned area's corner."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import shapely

from slidescout_contracts import Observations, Outline, SlideGeometry

from .colours import rgb
from .polygons import snapped


def outlines_geojson(outlines: Sequence[Outline], geometry: SlideGeometry) -> str:
    shapes = [each.geometry for each in outlines]
    moved = shapely.transform(shapes, lambda xy: xy - geometry.bounds_origin)
    return _collection(
        _feature(
            shapely.to_geojson(shape),
            "annotation",
            _classification(outline.label, outline.colour),
            outline.measurements,
        )
        for outline, shape in zip(outlines, map(snapped, moved), strict=True)
        if not shape.is_empty
    )


def tiles_geojson(seen: Observations, colours: Mapping[str, str], geometry: SlideGeometry) -> str:
    """Each patch, with its most probable class. QuPath colours a class that has no colour here."""
    classes = [_classification(name, colours.get(name)) for name in seen.classes]
    names = [*(f"prob_{name}" for name in seen.classes), "round", "weight", "blurred"]
    columns = [*seen.probabilities.astype(float).round(4).T, seen.round, seen.weight, seen.blurred]
    rows = zip(*(column.tolist() for column in columns), strict=True)
    corners = (seen.xy - geometry.bounds_origin).tolist()
    return _collection(
        _feature(
            _square(x, y, seen.patch_side),
            "tile",
            classes[call],
            dict(zip(names, row, strict=True)),
        )
        for (x, y), call, row in zip(corners, seen.calls.tolist(), rows, strict=True)
    )


def _square(x: int, y: int, side: int) -> str:
    ring = [[x, y], [x + side, y], [x + side, y + side], [x, y + side], [x, y]]
    return json.dumps({"type": "Polygon", "coordinates": [ring]})


def _classification(name: str, colour: str | None) -> Any:
    return {"name": name, "color": rgb(colour)} if colour else name


def _feature(shape: str, kind: str, classification: Any, measured: Mapping[str, float]) -> str:
    properties = {
        "objectType": kind,
        "classification": classification,
        "measurements": {key: float(each) for key, each in measured.items() if math.isfinite(each)},
    }
    return f'{{"type": "Feature", "geometry": {shape}, "properties": {json.dumps(properties)}}}'


def _collection(features: Iterable[str]) -> str:
    return '{"type": "FeatureCollection", "features": [\n' + ",\n".join(features) + "\n]}\n"
