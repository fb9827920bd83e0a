import csv
import io
import json

import numpy as np
import pytest
import shapely

from slidescout.outputs.geojson import outlines_geojson
from slidescout.outputs.pictures import LONGEST_SIDE, Canvas
from slidescout.outputs.spreadsheets import joined_csv, table_csv
from slidescout_contracts import Layer, Outline, Raster, SlideGeometry, Table
from slidescout_contracts.system import written_whole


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


def test_text_that_starts_like_a_formula_stays_text():
    text = table_csv(Table(["=name", "n"], [["@SUM(A1)", -1], ["a,b", None]]))
    assert list(csv.reader(io.StringIO(text))) == [
        ["'=name", "n"],
        ["'@SUM(A1)", "-1"],
        ["a,b", ""],
    ]


def test_tables_are_joined_by_column_name(tmp_path):
    (tmp_path / "1").write_text("slide,a\none,-1\n")
    (tmp_path / "2").write_text("a,slide,b\n2,two,3\n")
    assert joined_csv([tmp_path / "1", tmp_path / "2"]) == "slide,a,b\none,-1,\ntwo,2,3\n"


def test_a_marker_in_the_far_corner_is_drawn_on_its_tissue():
    geometry, cell, side = SlideGeometry(100_003, 61_007, 0.25), 64.002, 897
    overview = np.full((954, 1563, 3), 255, np.uint8)
    left, top = 110 * side, 66 * side
    overview[round(top / cell) : round((top + side) / cell), round(left / cell) :][:, :14] = 0
    cells = np.full((68, 111), np.nan, np.float32)
    canvas = Canvas(Raster(overview, cell), geometry)

    def centre_of_dark(layer_cells):
        picture = canvas.draw(Layer("", Raster(layer_cells, side), ["#000000"] * 2, opacity=1))
        return np.argwhere(np.asarray(picture)[..., 0] < 128).mean(axis=0)

    tissue = centre_of_dark(cells)
    cells[66, 110] = 1
    expected = (np.array([top, left]) + side / 2) * LONGEST_SIDE / geometry.width - 0.5
    assert tissue == pytest.approx(expected, abs=1)
    assert centre_of_dark(cells) == pytest.approx(expected, abs=1)


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "result.json"
    path.write_text("old")

    def fail():
        with written_whole(path) as partial:
            partial.write_text("half")
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        fail()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
