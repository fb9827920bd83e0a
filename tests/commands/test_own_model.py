"""From synthetic slides and their outlines to a model, and a run that names it in a config."""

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
    draw_cohort("known", [[shapely.box(256, 256, 576, 576)]] * 3, normal_slides=0)
    draw_cohort("unseen", [[shapely.box(384, 320, 640, 448)]], normal_slides=0, seed=1)

    def succeed(command):
        finished = cli(*command.split())
        assert finished.status == 0, finished.err

    def tumour_mm2_by(model):
        config = f"recipe: lymph-node\nmodel: {model}\n"
        (tmp_path / "config.yaml").write_text(config)
        succeed(f"run unseen/slides --config config.yaml --workers 0 --out by-{model}")
        results = result(tmp_path / f"by-{model}/synthetic_00")["results"]
        return results["features"]["largest_region_mm2"]

    succeed(
        f"extract known/slides --annotations known/annotations --patch-px 16 --patch-mpp {MPP} "
        "--set sampler.patches=30 --out patches"
    )
    succeed(f"train patches {TRAINING} --out trained")
    colour_model(tmp_path / "other", COLOURS, {"tumour": ["tumour"]}, patch_px=32, mpp=MPP)

    drawn_mm2 = 256 * 128 * (MPP / 1000) ** 2
    assert tumour_mm2_by("trained") == pytest.approx(drawn_mm2, rel=0.05)
    assert tumour_mm2_by("other") == pytest.approx(drawn_mm2)
    records = (result(tmp_path / f"by-{model}/synthetic_00") for model in ("trained", "other"))
    assert [each["provenance"]["model_card"]["patch_px"] for each in records] == [16, 32]
