"""Each kind of bad file stops its command with one line that names it, and leaves nothing."""

import shutil

import pytest

from tests.support.annotations import square, write_asap
from tests.support.models import edit_card
from tests.support.training import coloured_patches


@pytest.fixture
def refusal(cli, tmp_path):
    def run(*arguments):
        done = cli(*arguments, "--out", tmp_path / "out")
        assert done.status == 2, done.err
        assert not [*tmp_path.glob("out/*")]
        [line] = [line for line in done.err.splitlines() if line.startswith("Error: ")]
        return line

    return run


@pytest.mark.parametrize(
    ("outline", "phrases"),
    [
        (("Fold", square(100, 100, 50)), ("unknown group 'Fold'", "annotation_groups")),
        (("_0", square(9000, 100, 50)), ("lies outside the slide, which is 1280 x 1088 px",)),
    ],
)
def test_extract_names_wrong_annotations(refusal, painted, tmp_path, outline, phrases):
    path = write_asap(tmp_path / "drawn.xml", outline)
    line = refusal("extract", painted.slide, "--annotations", path, "--patch-mpp", 2)
    assert all(phrase in line for phrase in (str(path), *phrases)), line


def test_train_names_an_empty_class(refusal, tmp_path):
    pytest.importorskip("torch")
    data = coloured_patches().save_as_class_folders(tmp_path / "data")
    (data / "mucus").mkdir()
    assert "class 'mucus' has no images" in refusal(
        "train", data, "--mpp", 0.5, "--arch", "resnet18"
    )


def test_run_names_a_card_that_contradicts_its_graph(refusal, painted, tmp_path):
    model = shutil.copytree(painted.model, tmp_path / "model")
    edit_card(model, classes=["stroma", "tumor"])
    line = refusal("run", painted.slide, "--model", model)
    assert f"{model / 'model.onnx'}: gives 3 classes, but the card lists 2" in line


def test_extract_names_a_config_that_is_not_there(refusal, painted, tmp_path):
    line = refusal("extract", painted.slide, "--config", tmp_path / "mine.yaml")
    assert "mine.yaml: cannot be read" in line
