import csv
import io
from dataclasses import replace

import numpy as np
import pytest
import shapely
from PIL import Image

from slidescout.outputs.colours import coloured
from slidescout.outputs.encoding import layer_png
from slidescout.outputs.overlays import OVERLAYS_FILE, Overlays
from slidescout.outputs.pictures import Canvas
from slidescout.outputs.rounds import stages
from slidescout.outputs.slide_files import slide_files
from slidescout.outputs.spreadsheets import joined_csv, patches_csv, table_csv
from slidescout_contracts import (
    DataError,
    Layer,
    Outline,
    PluginError,
    Raster,
    Result,
    SlideGeometry,
    Table,
)
from slidescout_contracts.system import written_whole
from tests.support.analyses import analysis_of, noisy_analysis
from tests.support.pixels import centre_of


def opened(png):
    return Image.open(io.BytesIO(png))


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


def test_a_purpose_or_a_class_that_starts_like_a_formula_stays_text(corner):
    names = ["=a", 'b,"c"', "d\r=e"]
    seen = replace(corner[0].observations, classes=names, purpose=np.array(["=1+1,x"]))
    (row,) = csv.DictReader(io.StringIO(patches_csv(seen), newline=""))
    assert [*row][4:7] == [f"prob_{name}" for name in names]
    assert row["purpose"] == "'=1+1,x"


def test_a_marker_in_the_far_corner_is_drawn_on_its_tissue(corner):
    analysis, centre = corner
    files = slide_files(analysis)
    tissue, marker = (np.asarray(opened(files[f"{key}.png"]))[:732] for key in ("tissue", "marker"))
    expected = pytest.approx(centre * 1200 / 100_003, abs=0.6)
    assert centre_of(tissue, (0, 0, 0)) == expected
    assert centre_of(marker, (0, 0, 255)) == expected
    assert centre_of(marker, (0, 255, 0)) == expected


def test_outlines_show_in_a_pictures_legend_and_in_the_thumbnail(corner):
    files = slide_files(corner[0])
    legend = np.asarray(opened(files["marker.png"]))[732:, :, :3]
    assert (legend == (0, 255, 0)).all(axis=2).any()
    thumbnail = np.asarray(opened(files["thumbnail.jpg"])).astype(int)
    assert (thumbnail[..., 1] - thumbnail[..., 0]).max() > 100


def test_one_hot_cell_shows_in_a_picture_far_coarser_than_the_layer():
    cells = np.zeros((5, 5000), np.float32)
    cells[3, 4321] = 1
    layer = Layer("", Raster(cells, 10), ["#000000", "#ff0000"], opacity=1)
    canvas = Canvas(Raster(np.zeros((1, 500, 3), np.uint8), 100), SlideGeometry(50_000, 50, 1))
    assert centre_of(canvas.draw(layer), (255, 0, 0))[0] == pytest.approx(4321 * 0.24, abs=2)


@pytest.mark.parametrize("count", [3, 255, 300])
def test_each_category_keeps_its_colour_and_nan_stays_clear(count):
    cells = np.array([[0, count - 1, np.nan]], np.float32)
    colours = [f"#{index + 1:06x}" for index in range(count)]
    layer = Layer("", Raster(cells, 1), colours, categories=colours)
    expected = [[[0, 0, 1, 255], [0, *divmod(count, 256), 255], [0, 0, 0, 0]]]
    assert coloured(layer).tolist() == expected
    assert np.asarray(opened(layer_png(layer)).convert("RGBA")).tolist() == expected


def test_a_ramp_runs_between_its_limits_and_stops_there():
    cells = np.array([[-np.inf, -1, 0, 1, 7]], np.float32)
    layer = Layer("", Raster(cells, 1), ["#000000", "#c80000"], limits=(-1, 1))
    assert coloured(layer)[0, :, 0].tolist() == [0, 0, 100, 200, 200]


def test_stored_overlays_come_back_as_they_were(corner, tmp_path):
    (result,) = corner[0].details.values()
    (tmp_path / OVERLAYS_FILE).write_bytes(Overlays.of([result]).saved())
    stored = Overlays.read(tmp_path)
    raster, original = stored.layers["marker"].raster, result.layers["marker"].raster
    assert (raster.cell, [*raster.origin]) == (1793.5, [310.25, 310.25])
    np.testing.assert_array_equal(raster.values, original.values)
    assert shapely.equals(stored.drawn[0].geometry, result.outlines["box"][0].geometry)

    (tmp_path / OVERLAYS_FILE).write_bytes(b"PK")
    with pytest.raises(DataError, match="missing or damaged"):
        Overlays.read(tmp_path)


def test_outlines_that_each_have_a_name_do_not_each_get_a_switch():
    outlines = [Outline(shapely.box(0, 0, 1, 1), f"Gland {number}") for number in range(500)]
    groups = Overlays({}, {"glands": outlines}).by_caption()
    assert [len(group) for group in groups.values()] == [*[1] * 12, 488]


@pytest.mark.parametrize("key", ["../up", "a.b", "patches"])
def test_an_aggregator_cannot_steer_where_a_file_goes(corner, key):
    result = Result({}, tables={key: Table(["a"], [])})
    with pytest.raises(PluginError, match="taken or is not a plain"):
        slide_files(analysis_of(corner[0].scene.geometry, corner[0].overview, result))


def test_many_rounds_are_gathered_by_purpose_and_none_is_lost():
    purposes = np.array(["survey", *["edge"] * 9, *"abcdefg"])
    seen = noisy_analysis(1, 17, specks=0).observations
    found = stages(replace(seen, round=np.arange(17), purpose=purposes))
    assert [each.label for each in found[:2]] == ["Round 0: survey", "Rounds 1 to 9: edge"]
    assert found[-1].label == "Rounds 14 to 16: e, f, g"
    assert np.concatenate([each.rows for each in found]).tolist() == [*range(17)]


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
