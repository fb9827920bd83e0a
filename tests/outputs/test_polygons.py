import json

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from slidescout.annotations.reading import read_annotations
from slidescout.outputs.asap import outlines_asap
from slidescout.outputs.geojson import outlines_geojson
from slidescout_contracts import Outline, SlideGeometry


def features(outline, origin=(0, 0)):
    geometry = SlideGeometry(1000, 1000, 0.5, origin)
    return json.loads(outlines_geojson([outline], geometry))["features"]


def test_geojson_starts_at_the_corner_of_the_scanned_area_and_holds_no_nan():
    outline = Outline(shapely.box(110, 220, 130, 240), "Tumor", "#ff0001", {"a": 1, "b": np.nan})
    (feature,) = features(outline, origin=(100, 200))
    assert shapely.geometry.shape(feature["geometry"]).bounds == (10, 20, 30, 40)
    assert feature["properties"]["classification"] == {"name": "Tumor", "color": [255, 0, 1]}
    assert feature["properties"]["measurements"] == {"a": 1}


def test_a_polygon_that_crosses_itself_keeps_both_lobes():
    (feature,) = features(Outline(shapely.Polygon([(0, 0), (10, 10), (10, 0), (0, 10)]), "Tumor"))
    shape = shapely.geometry.shape(feature["geometry"])
    assert shape.is_valid
    assert shape.area == 50


def test_lines_and_specks_too_small_for_qupath_are_left_out():
    line, square = shapely.LineString([(20, 0), (30, 0)]), shapely.box(0, 0, 10, 10)
    (feature,) = features(Outline(shapely.GeometryCollection([line, square]), "Tumor"))
    assert feature["geometry"]["type"] == "Polygon"
    assert features(Outline(shapely.box(0, 0, 10, 0.004), "Tumor")) == []


@st.composite
def scribbles(draw):
    """Rings that cross themselves and each other, at scales down to QuPath's grid."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    scale = draw(st.sampled_from([0.004, 0.01, 0.1, 1000]))
    start = draw(st.sampled_from([0, 123_456.785]))

    def ring():
        xy = rng.uniform(0, 8, (rng.integers(3, 14), 2))
        return start + scale * (xy.round() if rng.random() < 0.5 else xy)

    polygons = [shapely.Polygon(ring(), [ring()] * rng.integers(2)) for _ in range(2)]
    return draw(st.sampled_from([polygons[0], shapely.MultiPolygon(polygons)]))


@settings(max_examples=300)
@given(scribbles(), st.sampled_from([(0, 0), (7_001, 33)]))
def test_exported_polygons_are_valid_after_qupath_has_snapped_them(scribble, origin):
    for feature in features(Outline(scribble, "Tumor"), origin):
        shape = shapely.geometry.shape(feature["geometry"])
        # Java's Math.round, which QuPath's geometry library uses.
        in_qupath = shapely.transform(shape, lambda xy: np.floor(xy * 100 + 0.5) / 100)
        assert in_qupath.is_valid
        assert in_qupath.area > 0


def read_back(outline, folder):
    (folder / "a.xml").write_bytes(outlines_asap([outline]))
    return read_annotations(folder / "a.xml").regions.get("tumour", shapely.Polygon())


def test_asap_keeps_holes_and_the_islands_in_them(tmp_path):
    moat = shapely.box(0, 0, 100, 100) - shapely.box(20, 20, 80, 80) - shapely.box(5, 5, 10, 10)
    shape = moat | shapely.box(40, 40, 60, 60)
    region = read_back(Outline(shape, "Tumor"), tmp_path)
    assert region.area == 100**2 - 60**2 - 5**2 + 20**2
    assert region.equals(shape)


@given(scribbles())
def test_asap_and_qupath_are_given_the_same_area(tmp_path_factory, scribble):
    outline = Outline(scribble, "Tumor")
    area = sum(shapely.geometry.shape(each["geometry"]).area for each in features(outline))
    region = read_back(outline, tmp_path_factory.mktemp("asap"))
    assert region.area == pytest.approx(area, rel=1e-6, abs=1e-9)
