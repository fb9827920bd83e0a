import io
import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
import tifffile
from PIL import Image

import slidescout
from slidescout.annotations.reading import read_annotations
from slidescout.outputs.asap import outlines_asap
from slidescout.outputs.geojson import tiles_geojson
from slidescout.outputs.ome_tiff import layer_ome_tiff
from slidescout_contracts import Layer, Outline, Raster, SlideGeometry
from tests.support.painted import MPP, PATCH_PX
from tests.support.scenes import GLASS, TUMOUR

AWKWARD = '</a> & "µ"'


@pytest.fixture(scope="module")
def finished(painted, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    return out, slidescout.analyse(painted.slide, out=out, model=painted.model, sampler="grid")


@pytest.fixture
def folder(finished, tmp_path):
    """The slide's, in a copy of the run."""
    return shutil.copytree(finished[0], tmp_path / "run") / "case 1.v2"


def read_ome(content):
    """The full level and its OME-XML, as libtiff reads them."""
    with Image.open(io.BytesIO(content)) as picture:
        image = ElementTree.fromstring(picture.tag_v2[270].encode("latin-1")).find("{*}Image")
        return np.asarray(picture), image


def test_every_export_holds_the_painted_truth(cli, painted, finished, folder):
    assert cli("export", folder.parent).status == 0
    layout, analysis = painted.layout, finished[1]

    groups = {"*": "ignore"}
    tumour = read_annotations(folder / "tiles.qupath.geojson", groups=groups).regions["tumour"]
    rows, columns = (np.indices(layout.shape) + 0.5) * PATCH_PX
    assert (shapely.contains_xy(tumour, columns, rows) == (layout == TUMOUR)).all()
    assert tumour.area == (layout == TUMOUR).sum() * PATCH_PX**2

    roi = read_annotations(folder / "roi.asap.xml").regions["tumour"]
    area = analysis.results["roi"]["area_mm2"]
    assert roi.area * (MPP / 1000) ** 2 == pytest.approx(area, rel=1e-4)

    heat, image = read_ome((folder / "heatmap.ome.tif").read_bytes())
    assert float(image.find("{*}Pixels").get("PhysicalSizeX")) == pytest.approx(PATCH_PX * MPP)
    assert (np.isnan(heat) == (layout == GLASS)).all()
    assert ((heat > 0.5) == (layout == TUMOUR)).all()


def test_one_format_can_go_to_another_folder(cli, folder, tmp_path):
    before = {*folder.iterdir()}
    assert cli("export", folder, "--format", "asap", "--out", tmp_path / "x").status == 0
    written = {path.name for path in (tmp_path / "x" / folder.name).glob("[!.]*")}
    assert written == {"roi.asap.xml", "hotspot.asap.xml"}
    assert {*folder.iterdir()} == before


def test_an_export_that_was_edited_is_not_overwritten(cli, folder):
    assert [cli("export", folder).status for _ in range(2)] == [0, 0]
    (folder / "roi.asap.xml").write_text("corrected in ASAP")
    refused = cli("export", folder)
    assert (refused.status, refused.err.count("\n")) == (1, 1)
    assert "roi.asap.xml: is in the way" in refused.err
    assert (folder / "roi.asap.xml").read_text() == "corrected in ASAP"


def test_exports_go_with_the_result_that_they_were_made_from(cli, painted, folder):
    cli("export", folder)
    slidescout.analyse(
        painted.slide, out=folder.parent, overwrite=True, model=painted.model, seed=9
    )
    assert not (folder / "heatmap.ome.tif").exists()


def test_a_pyramid_starts_at_the_slides_corner_and_keeps_a_small_lesion():
    """Patches of 100 px that start every 50: the first cell runs from 25 to 75."""
    cells = np.zeros((300, 599), np.float32)
    cells[299, 598] = 1
    layer = Layer(AWKWARD, Raster(cells, 50, (25, 25)), ["red", "blue"])
    content = layer_ome_tiff(layer, SlideGeometry(30_000, 15_050, 0.5))
    values, image = read_ome(content)
    assert (image.get("Name"), image.find("{*}Pixels").get("PhysicalSizeY")) == (AWKWARD, "12.5")
    assert values.shape == (602, 1200)
    assert np.argwhere(values == 1).mean(axis=0).tolist() == [15_000 / 25 - 0.5, 29_950 / 25 - 0.5]
    assert np.isnan(values[0]).all()
    with tifffile.TiffFile(io.BytesIO(content)) as tiff:
        levels = [level.asarray() for level in tiff.series[0].levels]
    assert [level.shape[1] for level in levels] == [1200, 600, 300, 150]
    assert [np.nanmax(level) for level in levels] == [1] * 4


def test_names_stay_text_and_tiles_start_at_qupaths_origin(corner):
    seen = replace(corner[0].observations, classes=[AWKWARD], probabilities=np.ones((1, 1)))
    geometry = replace(corner[0].scene.geometry, bounds_origin=(1000, 20))
    (tile,) = json.loads(tiles_geojson(seen, {}, geometry))["features"]
    assert tile["properties"]["classification"] == AWKWARD
    assert tile["geometry"]["coordinates"][0][0] == (seen.xy[0] - (1000, 20)).tolist()

    xml = outlines_asap([Outline(shapely.box(0, 0, 1, 1), f"{AWKWARD}\x01")])
    assert ElementTree.fromstring(xml).find(".//Group").get("Name") == f"{AWKWARD} "
