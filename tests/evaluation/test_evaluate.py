import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import shapely

import slidescout
from slidescout.cohorts.folder import ResultsFolder
from slidescout.cohorts.slide_run import record_failure
from slidescout.engine.entry import Entry
from slidescout.evaluation.cases import read_run
from slidescout.evaluation.ratios import read_ratios
from slidescout.outputs.geojson import outlines_geojson
from slidescout_contracts import DataError, Outline
from tests.support.annotations import square, write_asap
from tests.support.models import colour_model
from tests.support.slides import write_slide

COLOURS = {"muscle": (230, 150, 150), "STR": (200, 110, 200), "TUM": (110, 50, 150)}
ROLES = {"tumour": ["TUM"], "stroma": ["STR"]}
BLOCK = square(128, 128, 512)


def picture(with_tumour):
    """The block is 16 tiles wide, and 4 of its columns are stroma."""
    pixels = np.full((768, 768, 3), COLOURS["muscle"], np.uint8)
    if with_tumour:
        pixels[128:640, 128:640] = COLOURS["TUM"]
        for x in (192, 288, 416, 544):
            pixels[128:640, x : x + 32] = COLOURS["STR"]
    return pixels


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    model = colour_model(folder / "model", COLOURS, ROLES, mpp=4)
    results, analyses = ResultsFolder(folder / "run"), {}
    for name, with_tumour in {"a": True, "b": True, "clean": False}.items():
        slide = write_slide(folder / f"{name}.tif", picture(with_tumour), mpp=4)
        analyses[name] = slidescout.analyse(slide, model=model, sampler="grid", device="cpu")
        results.slide(name).add(analyses[name], overwrite=False)
    return results.path, analyses


@pytest.fixture
def run(analysed, tmp_path):
    return shutil.copytree(analysed[0], tmp_path / "run")


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def sheet(run):
    return json.loads((run / "evaluation" / "scores.json").read_text())


def test_a_stored_run_reads_back_as_it_was_found(analysed):
    case, found = read_run(analysed[0])[0], analysed[1]["a"]
    for column in ("xy", "round", "purpose", "weight"):
        assert np.array_equal(*(getattr(it.observations, column) for it in (case, found)))
    assert np.allclose(case.observations.probabilities, found.observations.probabilities, atol=1e-6)
    [stored], [original] = case.outlines("roi"), found.details["roi"].outlines["roi"]
    assert (stored.geometry ^ original.geometry).area < 50
    assert (stored.label, stored.colour) == (original.label, original.colour)


def test_outlines_come_back_in_level_0_pixels_where_qupath_has_another_origin(run):
    case = read_run(run / "a")[0]
    case.record.slide.geometry = replace(case.geometry, bounds_origin=(100, 40))
    outline = Outline(shapely.box(200, 200, 300, 300), "Tumor")
    write(run / "a" / "roi.geojson", outlines_geojson([outline], case.geometry))
    assert case.outlines("roi")[0].geometry.bounds == (200, 200, 300, 300)


def test_outlines_points_and_labels_give_every_metric_that_they_allow(run, tmp_path, cli):
    write_asap(tmp_path / "outlines" / "A.xml", ("Tumor", BLOCK))
    write(tmp_path / "points" / "a.csv", "x,y,label\n140,300,Tumor\n200,300,Stroma\n")
    labels = write(tmp_path / "labels.csv", "\ufeffa.tif;Tumor\n\nb;1\nCLEAN;normal\nabsent;0\n")
    truth = ["--annotations", tmp_path / "outlines", "--annotations", tmp_path / "points"]
    done = cli("evaluate", run, *truth, "--labels", labels)

    assert done.status == 0
    scores = sheet(run)["scores"]
    assert scores["roi"]["dice"] > 0.97
    assert (scores["roi"]["normal_slides"], scores["roi"]["normal_slides_with_roi"]) == (1, 0)
    assert scores["tsr"]["roi_mean_error"] == pytest.approx(1 / 2 - 4 / 16, abs=0.02)
    assert scores["confusion"]["accuracy"] == 1
    assert set(sheet(run)["not_scored"]) == {"froc", "verdict"}
    assert sheet(run)["left_out"]["roi"] == {"b": "no annotations"}
    assert f"{scores['roi']['dice']:.4f}" in done.out
    assert "Left out of roi (no annotations): b." in done.err
    assert "not in the run: absent" in done.err
    assert (run / "evaluation" / "tsr-hotspot.png").read_bytes().startswith(b"\x89PNG")


def test_a_failed_slide_is_named_and_sets_the_exit_status(run, analysed, tmp_path, cli):
    provenance = analysed[1]["a"].record.provenance
    for name in ("broken", "b"):
        record_failure(Entry(path=tmp_path / f"{name}.tif"), "?", provenance, ResultsFolder(run))
    write_asap(tmp_path / "outlines" / "a.xml", ("Tumor", BLOCK))
    write_asap(tmp_path / "outlines" / "broken.xml", ("Tumor", BLOCK))
    done = cli("evaluate", run, "--annotations", tmp_path / "outlines")
    assert done.status == 1
    assert "they failed: b, broken" in done.err
    assert list(sheet(run)["failed"]) == ["b", "broken"]


def test_a_second_evaluation_replaces_only_its_own_files(run, tmp_path, cli):
    outlines = write_asap(tmp_path / "outlines" / "a.xml", ("Tumor", BLOCK)).parent
    ratios = write(tmp_path / "ratios.csv", "slide,stroma_fraction\na,0.25\n")
    cli("evaluate", run, "--annotations", outlines)
    mine = write(run / "evaluation" / "tsr-slides.csv", "mine")
    assert cli("evaluate", run, "--ratios", ratios).status == 2
    assert mine.read_text() == "mine"
    mine.rename(mine.with_name("notes.csv"))
    assert cli("evaluate", run, "--ratios", ratios).status == 0
    assert not (run / "evaluation" / "roi-slides.csv").exists()
    assert (run / "evaluation" / "notes.csv").exists()


def test_what_cannot_be_scored_is_refused_with_its_cause(run, tmp_path, cli):
    outlines = write_asap(tmp_path / "outlines" / "a.xml", ("Tumor", BLOCK)).parent
    normal = write(tmp_path / "labels.csv", "a,normal\nb,normal\n")
    (run / "b" / "patches.csv").write_text("minx\n1,2,three\n")
    calls = {
        "holds no results": [tmp_path / "outlines"],
        "Give --annotations, --labels or --ratios": [run],
        "a is labelled normal": [run, "--annotations", outlines, "--labels", normal],
        "froc: no 'lesions' results": [run, "--annotations", outlines, "--metric", "froc"],
        "files of another command": [run / "a", "--annotations", outlines, "--out", run / "b"],
        "Did you mean 'roi'": [run, "--metric", "roy"],
        "not as slidescout wrote it": [run / "b", "--annotations", outlines / "a.xml"],
    }
    for cause, arguments in calls.items():
        done = cli("evaluate", *arguments)
        assert (done.status, cause in done.err) == (2, True), done.err
    assert not (run / "evaluation").exists()


@pytest.mark.parametrize(
    "text",
    [
        "slide,stroma_fraction\na,0.25\nb,\n",
        "\ufeffRatios\nSlide ID;Tumor fraction\n\nA.svs;0,75\n",
    ],
)
def test_a_table_gives_either_fraction(tmp_path, text):
    assert read_ratios(write(tmp_path / "ratios.csv", text)) == {"a": 0.25}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("slide,TSR\na,0.4\n", "used for both"),
        ("slide,stroma_fraction\na,40\n", "from 0 to 1"),
        ("slide,stroma_fraction\na,0.4\nA.tif,0.5\n", "listed before"),
    ],
)
def test_an_ambiguous_table_of_ratios_is_refused(tmp_path, text, cause):
    with pytest.raises(DataError, match=cause):
        read_ratios(write(tmp_path / "ratios.csv", text))
