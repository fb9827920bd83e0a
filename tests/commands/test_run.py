import json
import shutil

import numpy as np
import pytest
import shapely

import slidescout
from tests.support.models import edit_card
from tests.support.painted import MPP, PATCH_PX, paint, painted_model
from tests.support.runs import result, rows
from tests.support.scenes import GLASS, OTHER, STROMA, TUMOUR


@pytest.fixture
def run(cli, painted, tmp_path):
    """In this process, which is quicker. tests/cohorts has the workers."""
    call = ["run", "--model", painted.model, "--out", tmp_path / "out", "--workers", 0]
    return lambda *more: cli(*call, *more)


def test_a_run_writes_every_output_with_the_painted_truth(run, painted, tmp_path):
    finished = run(painted.slide, "--sampler", "grid")
    assert finished.status == 0
    assert "on cpu" in finished.out or "on cuda" in finished.out

    folder, layout = tmp_path / "out" / "case 1.v2", painted.layout
    expected = {"patches.csv", "roi.geojson", "heatmap.png", "tissue.png", "report.html"}
    assert expected <= {path.name for path in folder.iterdir()}
    record = result(folder)
    assert (record["format"], record["status"], record["unreadable_patches"]) == (1, "ok", 0)
    assert record["patches"] == (layout != GLASS).sum()
    assert record["provenance"]["config"]["sampler"] == {"name": "grid", "stride": 1}

    patches = rows(folder / "patches.csv")
    assert ",".join(patches[0]) == (
        "minx,miny,width,height,prob_other,prob_stroma,prob_tumor,round,purpose,weight,blurred"
    )
    called = {(int(p["miny"]), int(p["minx"])) for p in patches if float(p["prob_tumor"]) > 0.5}
    assert called == set(map(tuple, np.argwhere(layout == TUMOUR) * PATCH_PX))

    (feature,) = json.loads((folder / "roi.geojson").read_text())["features"]
    roi = shapely.geometry.shape(feature["geometry"])
    truth = shapely.Point(22 * PATCH_PX, 17 * PATCH_PX).buffer(10 * PATCH_PX)
    assert 2 * (roi & truth).area / (roi.area + truth.area) > 0.93
    assert record["results"]["roi"]["area_mm2"] == pytest.approx(roi.area * MPP**2 / 1e6)

    stroma = (layout == STROMA).sum() / np.isin(layout, [STROMA, TUMOUR]).sum()
    hotspot = record["results"]["tsr"]["hotspot"]
    assert hotspot["stroma_fraction"] == pytest.approx(stroma, abs=0.03)
    assert hotspot["call"] == "stroma-low"
    (summary,) = rows(tmp_path / "out" / "summary.csv")
    assert float(summary["hotspot_stroma_fraction"]) == hotspot["stroma_fraction"]
    assert "case%201.v2/report.html" in (tmp_path / "out" / "index.html").read_text("utf-8")


def test_python_gives_what_the_command_gives(run, painted, tmp_path):
    run(painted.slide, "--sampler", "attention", "--seed", 4)
    analysis = slidescout.analyse(painted.slide, model=painted.model, sampler="attention", seed=4)
    assert analysis.results == result(tmp_path / "out" / "case 1.v2")["results"]


def test_glass_alone_gives_valid_empty_outputs(run, tmp_path):
    assert run(paint(tmp_path / "glass.tiff", np.full((9, 9), GLASS))).status == 0
    folder = tmp_path / "out" / "glass"
    assert result(folder)["status"] == "no_tissue"
    assert result(folder)["results"]["tsr"]["hotspot"]["stroma_fraction"] is None
    assert rows(folder / "patches.csv") == []
    assert json.loads((folder / "roi.geojson").read_text())["features"] == []


def test_a_sparse_run_that_finds_no_tumour_goes_on_to_see_all_tissue(run, tmp_path):
    run(paint(tmp_path / "benign.tiff", np.full((20, 20), OTHER)), "--sampler", "attention")
    assert result(tmp_path / "out" / "benign")["coverage"]["widest_gap_um"] == 0


def test_a_bad_slide_is_recorded_and_the_rest_still_run(run, painted, tmp_path):
    (tmp_path / "notes.svs").write_text("no slide")
    assert run(tmp_path / "notes.svs", painted.slide).status == 1
    statuses = {row["slide"]: row["status"] for row in rows(tmp_path / "out" / "summary.csv")}
    assert statuses == {"notes": "failed", "case 1.v2": "ok"}
    assert "notes.svs" in result(tmp_path / "out" / "notes")["error"]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["missing.svs"], 1, ["missing.svs"]),
        (["notes.svs"], 1, ["notes.svs"]),
        (["unscaled.tiff"], 1, ["unscaled.tiff", "--mpp"]),
        (["unscaled.tiff", "--mpp", "8"], 1, ["unscaled.tiff", "too coarse"]),
        (["unscaled.tiff", "--sampler", "gird"], 2, ["'gird'", "Did you mean 'grid'"]),
        (["unscaled.tiff", "--set", "sed=1"], 2, ["'sed'", "Did you mean 'seed'"]),
        (["unscaled.tiff", "--set", "aggregators.tsr.box=1"], 2, ["'tsr'", "'box_um'"]),
        (["unscaled.tiff", "--config", "nothing.yaml"], 2, ["nothing.yaml"]),
    ],
)
def test_bad_input_gets_one_clear_line(run, tmp_path, monkeypatch, arguments, status, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.svs").write_text("no slide")
    paint(tmp_path / "unscaled.tiff", np.full((4, 4), OTHER), mpp=None)
    finished = run(*arguments)
    assert finished.status == status
    (line,) = finished.err.splitlines()
    assert all(word in line for word in words)


def test_a_model_without_a_needed_role_is_refused_before_any_slide(run, tmp_path):
    model = painted_model(tmp_path / "model")
    edit_card(model, roles={"tumour": ["tumor"]})
    finished = run("never-opened.svs", "--model", model)
    assert finished.status == 2
    assert "role 'stroma'" in finished.err


def test_results_made_in_another_way_are_replaced_only_when_asked(run, painted, tmp_path):
    folder = tmp_path / "out" / "case 1.v2"
    run(painted.slide, "--sampler", "grid")
    (folder / "notes.txt").write_text("mine")
    assert run(painted.slide, "--sampler", "grid").status == 0

    other = (painted.slide, "--sampler", "attention", "--set", "aggregators=[heatmap]")
    assert "--overwrite" in run(*other).err
    assert result(folder)["provenance"]["config"]["sampler"]["name"] == "grid"
    assert run(*other, "--overwrite").status == 0
    assert not (folder / "roi.geojson").exists()
    assert (folder / "notes.txt").read_text() == "mine"


def test_two_slides_of_one_name_never_share_a_result(run, painted, tmp_path):
    twin = shutil.copy(painted.slide, tmp_path)
    finished = run(painted.slide, twin)
    assert finished.status == 2
    assert "would share" in finished.err


def test_a_slide_name_stays_text_in_pages_and_tables(run, painted, tmp_path):
    name = "=<img src=x onerror=alert(1)>[bold]"
    assert run(shutil.copy(painted.slide, tmp_path / f"{name}.tiff")).status == 0
    for page in (tmp_path / "out" / "index.html", tmp_path / "out" / name / "report.html"):
        assert "<img src=x" not in page.read_text("utf-8")
    assert rows(tmp_path / "out" / "summary.csv")[0]["slide"] == f"'{name}"


def test_a_mistyped_path_writes_nothing(cli, painted, tmp_path):
    finished = cli("run", "slid.svs", "--model", painted.model, "--out", tmp_path / "results")
    assert "slid.svs: there is no such file" in finished.err
    assert not (tmp_path / "results").exists()
