from pathlib import Path

import pytest
import yaml

from slidescout.studies.config import load_study
from slidescout.studies.running import Plan
from slidescout_contracts import ConfigError, DataError, ModelError

EXAMPLES = Path(__file__).parents[2] / "examples"
CONFIGS = sorted([*EXAMPLES.glob("studies/*.yaml"), *EXAMPLES.glob("camelyon16/*.yaml")])
LEARNING = {
    "extract": {},
    "train": {"arch": "resnet18"},
    "fit": {},
    "run": {"recipe": "lymph-node"},
}


def plan(folder, **settings):
    path = folder / "study.yaml"
    path.write_text(yaml.safe_dump({"slides": str(folder), **settings}))
    return Plan(load_study(path))


def cohort(folder, patients=20):
    """Two slides each. Splitting opens none, so they are empty files."""
    rows = [
        (f"s{n:02}", ["normal", "tumour"][n // 2 % 2], f"p{n // 2}") for n in range(2 * patients)
    ]
    for name, _, _ in rows:
        (folder / f"{name}.tif").touch()
    (folder / "labels.csv").write_text("\n".join(["slide,label,patient", *map(",".join, rows)]))
    return str(folder / "labels.csv")


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.name)
def test_every_example_is_a_valid_study(path):
    plan = Plan(load_study(path))
    assert plan.cells
    assert plan.config.tables


def test_the_colorectal_example_has_the_rows_of_the_papers_table_2():
    cells = Plan(load_study(EXAMPLES / "studies" / "colorectal-sampling.yaml")).cells
    options = [cell.run.sampler.options for cell in cells]
    rows = [(each.get("grid_um"), each.get("resampling_rounds")) for each in options]
    assert rows == [(502, 1), (502, 2), (376, 1), (376, 2), (313, 1), (313, 2), (None, None)]


def test_the_lymph_node_example_has_the_papers_sizes_with_both_samplers():
    cells = Plan(load_study(EXAMPLES / "camelyon16" / "patch-size.yaml")).cells
    found = {(it.extract.sampler.name, it.extract.patch_px) for it in cells if it.grid == "paper"}
    sizes = (256, 384, 512, 786, 1024)
    assert found == {(sampler, size) for sampler in ("random", "informed") for size in sizes}
    assert {cell.train["arch"] for cell in cells} == {"googlenet"}


def test_camelyon16_as_it_is_downloaded_keeps_its_official_test_slides(data, tmp_path, monkeypatch):
    root = tmp_path / "CAMELYON16"
    reference = (data / "camelyon16" / "reference.csv").read_text()
    slides = [f"testing/images/{line.split(',')[0]}" for line in reference.splitlines()]
    slides += [f"training/{kind}/{kind}_{n:03}" for kind in ("normal", "tumor") for n in range(10)]
    for slide in slides:
        (root / slide).parent.mkdir(parents=True, exist_ok=True)
        (root / f"{slide}.tif").touch()
    (root / "testing" / "reference.csv").write_text(reference)
    monkeypatch.chdir(tmp_path)
    split = Plan(load_study(EXAMPLES / "camelyon16" / "patch-size.yaml")).split()
    assert (len(split.patches), len(split.forest), len(split.test)) == (12, 8, 129)
    assert sum(each.has_tumour for each in split.test) == 49
    assert sum(each.has_tumour for each in split.forest) == 4


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"grids": {"g": {"run.sampler": ["grid", "gird"]}}}, "cell 'g-gird'.*Did you mean 'grid'"),
        ({"grids": {"g": {"train.epochs": [1, 2]}}}, "in no step"),
        ({"grids": {"g": {"seed": list(range(1001))}}}, "over 1,000 cells"),
        ({"tables": {"t": {"columns": ["second"]}}}, "Did you mean 'seconds'"),
        ({"train": {"arch": "resnet18"}}, "go together"),
        (LEARNING | {"run": {"model": "crc-starter"}}, "the study trains one"),
        (LEARNING | {"grids": {"g": {"train.epoch": 1}}}, "Did you mean 'epochs'"),
        ({"baseline": None}, "'arch' is required"),
    ],
)
def test_a_wrong_setting_in_any_cell_is_refused_before_any_work(tmp_path, settings, cause):
    with pytest.raises(ConfigError, match=cause):
        plan(tmp_path, **settings)


@pytest.mark.parametrize("seed", range(3))
def test_no_patient_is_in_two_parts_and_each_part_has_both_classes(tmp_path, seed):
    split = plan(tmp_path, labels=cohort(tmp_path), seed=seed, **LEARNING).split()
    parts = split.patches, split.forest, split.test
    patients = [{each.patient for each in part} for part in parts]
    assert [len(each) for each in patients] == [8, 6, 6]
    assert len(set().union(*patients)) == 20
    assert all(sum(each.has_tumour for each in part) == len(part) / 2 for part in parts)


def test_the_forest_gets_the_patch_models_slides_only_when_asked(tmp_path):
    split = plan(tmp_path, labels=cohort(tmp_path), reuse_training_slides=True, **LEARNING).split()
    assert split.forest == split.patches
    assert not set(split.forest) & set(split.test)


def test_a_missing_model_in_a_late_cell_is_refused_before_any_work(tmp_path):
    cohort(tmp_path, patients=2)
    with pytest.raises(ModelError, match="mistyped: no such model"):
        plan(tmp_path, grids={"g": {"run.model": ["crc-starter", "mistyped"]}}).split()


def test_a_study_that_learns_nothing_tests_every_slide(tmp_path):
    cohort(tmp_path, patients=2)
    assert len(plan(tmp_path).split().test) == 4


def test_test_slides_that_share_a_patient_with_training_are_refused(tmp_path):
    labels = cohort(tmp_path)
    with pytest.raises(DataError, match="same patient"):
        plan(tmp_path, labels=labels, test=str(tmp_path / "s0[0-2]*"), **LEARNING).split()


def test_a_training_slide_with_no_label_is_refused(tmp_path):
    cohort(tmp_path)
    with pytest.raises(DataError, match=r"s\d\d.tif: has no label"):
        plan(tmp_path, **LEARNING).split()
