"""From synthetic slides and their outlines to a model, and runs that name it in a config."""

import json
import shutil
from pathlib import Path

import pytest
import shapely

from slidescout.registry import Registry
from tests.support.cohorts import COLOURS, MPP, draw_cohort
from tests.support.models import colour_model
from tests.support.runs import result
from tests.support.training import host_with_tiny

TRAINING = "--arch tiny --epochs 12 --set learning_rate=0.05 --set batch_size=16 --set stain=0"


def test_extract_train_and_run_with_the_model_swapped_by_config_alone(cli, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    registry = host_with_tiny().registry
    monkeypatch.setattr(Registry, "installed", lambda: registry)
    monkeypatch.chdir(tmp_path)
    draw_cohort("known", [[shapely.box(256, 256, 576, 576)]] * 2, normal_slides=0)
    draw_cohort("new", [[shapely.box(384, 320, 640, 448)]], normal_slides=2, seed=1)

    def succeed(command):
        finished = cli(*command.split())
        assert finished.status == 0, finished.err
        return finished

    def run(slides, model):
        Path("config.yaml").write_text(f"recipe: lymph-node\nmodel: {model}\n")
        succeed(f"run {slides} --config config.yaml --workers 0 --out by-{model}")
        record = result(Path(f"by-{model}/synthetic_00"))
        patch_px = record["provenance"]["model_card"]["patch_px"]
        return patch_px, record["results"]["features"]["largest_region_mm2"]

    succeed(
        f"extract known/slides --annotations known/annotations --patch-px 16 --patch-mpp {MPP} "
        "--set sampler.patches=40 --out patches"
    )
    trained = succeed(f"train patches {TRAINING} --out trained")
    assert "--model trained --config lymph-node" in trained.out
    colour_model(tmp_path / "other", COLOURS, {"tumour": ["tumour"]}, patch_px=32, mpp=MPP)
    shutil.copy("known/slides/synthetic_00.tif", "new/slides/renamed.tif")

    drawn_mm2 = 256 * 128 * (MPP / 1000) ** 2
    assert run("new/slides", "trained") == (16, pytest.approx(drawn_mm2, rel=0.05))
    assert run("new/slides/synthetic_00.tif", "other") == (32, pytest.approx(drawn_mm2))

    # The model's own slide is known under any name, and kept from the forest unless asked for.
    with Path("new/labels.csv").open("a") as labels:
        labels.write("renamed,tumour\n")
    fit = "fit by-trained/features.csv --labels new/labels.csv --set trees=5 --out forest"
    assert "was trained on renamed," in cli(*fit.split()).err
    assert not Path("forest").exists()
    succeed(f"{fit} --reuse-training-slides")
    scored = succeed("evaluate by-trained --labels new/labels.csv --annotations new/annotations")
    assert "was trained on renamed." in scored.err
    sheet = json.loads(Path("by-trained/evaluation/scores.json").read_text())
    assert sheet["trained_on"] == ["renamed"]
