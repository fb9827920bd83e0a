import csv
import json
import shutil
from pathlib import Path

import pytest
import yaml
from shapely import Point

from slidescout.patchsets.opening import open_patch_set
from slidescout.studies import steps
from tests.support.cohorts import COLOURS, MPP, SIDE, draw_cohort, real_lesions
from tests.support.models import colour_model

EXAMPLES = Path(__file__).parents[2] / "examples" / "studies"
CLASSES = {name: COLOURS[name] for name in ("normal", "tumour")}
ROLES = {"tumour": ["tumour"]}


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    lesions = [[Point(SIDE / 2, SIDE / 2).buffer(radius)] for radius in (130, 150, 170, 190)]
    return draw_cohort(tmp_path_factory.mktemp("cohort"), lesions, normal_slides=4)


@pytest.fixture
def study(cohort, tmp_path, cli):
    def run(*arguments, **settings):
        truth = {"annotations": str(cohort / "annotations"), "labels": str(cohort / "labels.csv")}
        config = {"slides": str(cohort / "slides"), "device": "cpu", **truth, **settings}
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        out = tmp_path / "out"
        return cli("study", tmp_path / "study.yaml", "--out", out, "--workers", 0, *arguments)

    return run


@pytest.fixture
def outlining(cohort, tmp_path):
    """The settings of a study that learns nothing, on one slide."""
    model = colour_model(tmp_path / "model", CLASSES, ROLES, mpp=MPP)
    slides = tmp_path / "slides"
    slides.mkdir()
    shutil.copy(cohort / "slides" / "synthetic_03.tif", slides)
    run = {"model": str(model), "sampler": "grid", "aggregators": ["roi"]}
    return {"slides": str(slides), "run": run}


@pytest.fixture
def trained_on(monkeypatch):
    """Stands a model that knows the colours in for training, and lists each one's slides."""
    calls = []

    def train(data, out, settings, **_):
        patches = open_patch_set(data[0])
        calls.append(set(patches.groups))
        colour_model(out, CLASSES, ROLES, patches.patch_px, patches.mpp)

    monkeypatch.setattr(steps, "train", train)
    return calls


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def results_written(out):
    return {path: path.stat().st_mtime_ns for path in out.glob("runs/*/*/result.json")}


def test_a_grid_gives_its_tables_and_plots_and_resumes_slide_by_slide(study, outlining, tmp_path):
    settings = outlining | {
        "grids": {"strides": {"run.sampler.stride": [1, 2]}, "again": {"run.sampler.stride": 1}},
        "tables": {
            "cost": {"where": {"grid": "strides"}, "columns": ["patches", "roi.dice"]},
            "areas": {"where": {"grid": "again"}, "rows_of": "roi.slides", "columns": ["true_mm2"]},
        },
        "plots": {"dice": {"x": "patches", "y": "roi.dice"}},
    }
    out, done = tmp_path / "out", study(**settings)
    assert done.status == 0, done.err
    dense, sparse = rows(out / "cost.csv")
    assert float(dense["patches"]) / float(sparse["patches"]) == pytest.approx(4, rel=0.1)
    assert float(dense["roi.dice"]) > 0.9
    assert float(rows(out / "areas.csv")[0]["true_mm2"]) == pytest.approx(
        3.1416 * 1.52**2, rel=0.01
    )
    assert (out / "dice.png").exists()

    before = results_written(out)
    assert len(before) == 2
    lost, kept = before
    lost.unlink()
    assert study(**settings).status == 0
    assert lost.exists()
    assert results_written(out)[kept] == before[kept]


def test_a_model_that_has_changed_in_place_is_run_afresh(study, outlining, tmp_path):
    study(**outlining)
    colour_model(tmp_path / "model", CLASSES | {"tumour": (0, 0, 0)}, ROLES, mpp=MPP)
    study(**outlining)
    assert float(rows(tmp_path / "out" / "results.csv")[0]["roi.dice"]) == 0


def test_a_failed_slide_or_cell_is_reported_and_the_rest_go_on(study, outlining, tmp_path):
    (tmp_path / "slides" / "broken.tif").write_text("not a slide")
    hollow = shutil.copytree(outlining["run"]["model"], tmp_path / "hollow")
    (hollow / "model.onnx").write_bytes(b"")
    grids = {"models": {"run.model": [str(hollow), outlining["run"]["model"]]}}
    done = study(**outlining, grids=grids)
    failed, scored = rows(tmp_path / "out" / "results.csv")
    assert done.status == 1
    assert "the file is empty" in failed["error"]
    assert (scored["slides"], scored["failed"], scored["error"]) == ("2", "1", "")
    assert "broken.tif" in done.err


def test_a_check_writes_nothing_and_a_users_own_table_is_left_alone(study, outlining, tmp_path):
    assert study("--check", **outlining).out == "Slides: 1 to test.\nbase\n"
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "results.csv").write_text("mine")
    assert study(**outlining).status == 2
    assert (tmp_path / "out" / "results.csv").read_text() == "mine"


def test_cells_share_work_and_each_model_has_its_own_slides(study, trained_on, tmp_path):
    done = study(
        extract={"patch_px": 64, "patch_mpp": MPP, "sampler": {"patches": 10}},
        train={"arch": "resnet18"},
        fit={"folds": 2},
        run={"recipe": "lymph-node"},
        test_share=0.25,
        forest_share=0.6,
        grids={"trees": {"fit.trees": [5, 9]}},
        baseline={"side_px": 16},
    )
    assert done.status == 0, done.err
    out = tmp_path / "out"
    parts = {"patches": set(), "forest": set(), "test": set()}
    for row in rows(out / "split.csv"):
        parts[row["part"]].add(Path(row["slide"]).stem)
    assert trained_on == [parts["patches"], parts["patches"] | parts["forest"]]

    runs = [{it.parent.name for it in run.glob("*/result.json")} for run in out.glob("runs/*/")]
    assert sorted(runs, key=len) == [parts["test"]] * 3 + [parts["forest"]]
    few, more, baseline = rows(out / "results.csv")
    assert few["verdict.auc"] == more["froc.score"] == "1.0"
    assert baseline["verdict.tumour_slides"] == baseline["verdict.normal_slides"] == "1"


@pytest.mark.slow
def test_the_reduced_study_runs_from_one_command(data, tmp_path, monkeypatch, cli):
    pytest.importorskip("torch")
    draw_cohort(tmp_path / "synthetic-cohort", real_lesions(data, 10), normal_slides=10)
    monkeypatch.chdir(tmp_path)
    done = cli("study", EXAMPLES / "reduced.yaml", "--out", "out", "--device", "cpu")
    assert done.status == 0, done.err

    out = tmp_path / "out"
    for table in ("table-6.csv", "table-7.csv"):
        assert [row["extract.patch_px"] for row in rows(out / table)] == ["32", "64"]
    assert float(rows(out / "table-7.csv")[0]["verdict.auc"]) > 0.8
    assert 0 <= float(rows(out / "downsampling.csv")[0]["verdict.accuracy"]) <= 1
    cards = [json.loads(path.read_text()) for path in out.glob("models/*/card.json")]
    assert sorted(card["patch_px"] for card in cards) == [32, 32, 64, 64, 256]
