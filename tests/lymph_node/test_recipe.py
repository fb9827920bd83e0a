"""From synthetic slides, through `run` and `fit`, to the verdict on an unseen one."""

import json

import numpy as np
import onnx
import pytest

from slidescout import analyse
from slidescout.config.run import load_config
from slidescout.engine.pipeline import Pipeline
from slidescout.fitting.running import fit
from slidescout_contracts import ConfigError, ModelError
from tests.support.models import colour_model
from tests.support.slides import write_slide

COLOURS = {"normal": (220, 140, 190), "tumour": (110, 50, 150)}
ROLES = {"tumour": ["tumour"]}


def node(path, lesion_px, mpp=0.5):
    """256 µm of tissue on glass, with a square of tumour whose side is given at 0.5 µm/px."""
    picture = np.full((640, 640, 3), 245, np.uint8)
    picture[64:576, 64:576] = COLOURS["normal"]
    picture[128 : 128 + lesion_px, 192 : 192 + lesion_px] = COLOURS["tumour"]
    times = round(0.5 / mpp)
    return write_slide(path, picture.repeat(times, axis=0).repeat(times, axis=1), mpp)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds a model, a run of six slides, and the forest fitted on that."""
    folder = tmp_path_factory.mktemp("cohort")
    model = colour_model(folder / "model", COLOURS, ROLES)
    sizes = {"a": 0, "b": 0, "c": 0, "d": 64, "e": 96, "f": 160}
    for name, size in sizes.items():
        analyse(node(folder / f"{name}.tif", size), "lymph-node", out=folder / "run", model=model)
    labels = folder / "labels.csv"
    labels.write_text("".join(f"{name}.tif,{size > 0}\n" for name, size in sizes.items()))
    fit([folder / "run"], folder / "forest", {"trees": 20}, labels=labels)
    return folder


def settings(folder, forest=None, **changes):
    forest = {"path": forest or folder / "forest"}
    return {"model": folder / "model", "aggregators": {"forest": forest}} | changes


def test_a_run_writes_the_heatmap_features_and_lesions(folder):
    assert (folder / "run/f/heatmap.png").is_file()
    assert len((folder / "run/features.csv").read_text().splitlines()) == 1 + 6
    confidence, x, y = (folder / "run/f/lesions.csv").read_text().split(",")
    assert (float(confidence), int(x), int(y)) == (1, 192 + 80, 128 + 80)
    (lesion,) = json.loads((folder / "run/f/lesions.geojson").read_text())["features"]
    assert lesion["properties"]["measurements"]["Area mm^2"] == pytest.approx(0.08**2)


@pytest.mark.parametrize(("lesion_px", "label"), [(0, "normal"), (128, "tumour")])
def test_the_forest_judges_an_unseen_slide_from_another_scanner(folder, tmp_path, lesion_px, label):
    slide = node(tmp_path / "new.tif", lesion_px, mpp=0.25)
    verdict = analyse(slide, "lymph-node", **settings(folder)).results["forest"]
    assert verdict["label"] == label
    assert (verdict["probability"] > 0.5) == (label == "tumour")


def test_glass_gets_no_verdict(folder, tmp_path):
    slide = write_slide(tmp_path / "glass.tif", np.full((256, 256, 3), 245, np.uint8))
    analysis = analyse(slide, "lymph-node", out=tmp_path / "run", **settings(folder))
    assert (analysis.status, analysis.results["forest"]["label"]) == ("no_tissue", None)


def test_the_recipe_has_no_weights():
    with pytest.raises(ConfigError, match="Name a model with --model"):
        load_config("lymph-node")


def start(folder, **changes):
    return Pipeline(load_config("lymph-node", settings(folder, **changes)))


def test_a_forest_is_refused_at_another_stride(folder):
    with pytest.raises(ConfigError, match=r"fitted with stride=1, and this run has stride=0.5"):
        start(folder, sampler={"stride": 0.5})


def test_a_forest_is_refused_with_other_options_for_finding_tissue(folder):
    with pytest.raises(ConfigError, match=r"this run has tissue.max_hole_mm2=0\."):
        start(folder, tissue={"name": "colour", "max_hole_mm2": 0})


def test_a_forest_is_refused_with_other_weights_under_the_same_card(folder, tmp_path):
    other = colour_model(tmp_path, COLOURS | {"tumour": (90, 50, 150)}, ROLES)
    with pytest.raises(ConfigError, match=r"fitted with model=\w+, and this run has model="):
        start(folder, model=other)


def test_a_forest_is_refused_with_a_sampler_that_leaves_gaps(folder):
    with pytest.raises(ConfigError, match="'forest' needs every tile"):
        start(folder, sampler={"stride": 2})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(",settings", ",notes", "no 'settings' column"), ("normal_sum_mm2", "age", "takes 'age'")],
)
def test_a_forest_of_other_features_is_refused(folder, tmp_path, old, new, cause):
    table = tmp_path / "theirs.csv"
    table.write_text((folder / "run/features.csv").read_text().replace(old, new))
    fit([table], tmp_path / "forest", {"trees": 2}, labels=folder / "labels.csv")
    with pytest.raises(ConfigError, match=cause):
        start(folder, forest=tmp_path / "forest")


def test_what_is_no_forest_or_one_of_a_later_format_is_refused(folder, tmp_path):
    later = onnx.load(folder / "forest/forest.onnx")
    later.metadata_props[0].value = later.metadata_props[0].value.replace(":1,", ":2,")
    onnx.save(later, tmp_path / "forest.onnx")
    for path, cause in [
        (folder / "model", "no such forest"),
        (folder / "model/model.onnx", "is not a forest"),
        (tmp_path, "update slidescout"),
    ]:
        with pytest.raises(ModelError, match=cause):
            start(folder, forest=path)
