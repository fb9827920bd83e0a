import json
import sys

import numpy as np
import pytest

from slidescout.registry import Registry
from slidescout.training.settings import RECIPES, gather_settings
from slidescout_contracts import ModelCard
from tests.support.training import coloured_patches, host_with_tiny


@pytest.fixture
def train(cli, tmp_path, monkeypatch):
    registry = host_with_tiny().registry
    monkeypatch.setattr(Registry, "installed", lambda: registry)
    data = coloured_patches().save_as_class_folders(tmp_path / "data")
    return lambda arguments: cli("train", data, "--out", tmp_path / "model", *arguments.split())


def test_class_folders_and_a_plugins_architecture_give_a_model_that_has_learnt(train, tmp_path):
    pytest.importorskip("torch")
    settings = "--set learning_rate=0.05 --set batch_size=8 --set held_out=[slide4]"
    finished = train(f"--arch tiny --epochs 12 --mpp 0.5 {settings}")
    assert finished.status == 0, finished.err
    folder = tmp_path / "model"
    assert {path.name for path in tmp_path.iterdir()} == {"data", "model"}
    assert {path.name for path in folder.iterdir()} == {
        *("model.onnx", "model.fp16.onnx", "model.int8.onnx", "model.safetensors"),
        *("card.json", "history.json", "curves.png", "confusion.png"),
    }
    card = ModelCard.read(folder)
    assert (card.patch_px, card.mpp) == (32, 0.5)
    assert card.roles == {"tumour": ["TUM"], "stroma": ["STR"]}
    assert card.scores["held_out"]["confusion"] == (4 * np.eye(3)).tolist()
    assert card.checks["int8"].patches == 12
    assert "slide4" not in card.model_dump_json()
    assert len(json.loads((folder / "history.json").read_text())["epochs"]) == 12
    patches = coloured_patches()
    for classifier in ("onnx", "torch"):
        model = host_with_tiny().load_model(str(folder), classifier)
        assert (model.predict(patches.pixels).argmax(axis=1) == patches.labels).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--arch tiny", "--mpp"),
        ("--arch tiny --mpp 0", "--mpp is 0"),
        ("--mpp 0.5", "'arch' is required"),
        ("--arch resnet81 --mpp 0.5", "no architecture named 'resnet81'"),
        ("--arch tiny --mpp 0.5 --set epoch=3", "Did you mean 'epochs'?"),
        ("--arch tiny --mpp 0.5 --set frozen=[trunk]", "'trunk', which is no layer"),
        ("--arch inception_v3 --mpp 0.5", "cannot take patches of 32 px"),
        ("--arch googlenet --mpp 0.5 --pretrained", "--weights"),
        ("--recipe lymphnode", "Did you mean 'lymph-node'?"),
    ],
)
def test_a_wrong_call_gets_one_line_and_leaves_nothing(train, tmp_path, arguments, message):
    pytest.importorskip("torch")
    finished = train(arguments)
    assert (finished.status, finished.err.count("\n")) == (2, 1)
    assert message in finished.err
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_an_image_that_is_cut_short_is_named(train, tmp_path):
    pytest.importorskip("torch")
    image = tmp_path / "data" / "TUM" / "slide0_5.png"
    image.write_bytes(image.read_bytes()[:200])
    finished = train("--arch tiny --mpp 0.5")
    assert finished.status == 2
    assert "slide0_5.png" in finished.err


def test_a_folder_that_holds_anything_is_not_overwritten(train, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "notes.txt").write_text("mine")
    assert "already exists" in train("--arch tiny --mpp 0.5").err
    assert (tmp_path / "model" / "notes.txt").read_text() == "mine"


def test_without_torch_one_line_names_the_extra(train, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    finished = train("--arch tiny --mpp 0.5")
    assert (finished.status, finished.err.count("\n")) == (2, 1)
    assert '".[train]"' in finished.err


def test_the_recipes_are_valid_and_hold_the_papers_settings():
    registry = Registry.installed()
    recipes = {
        name: registry.options("trainer", "patches", gather_settings(name, {})) for name in RECIPES
    }
    assert {
        name: (each.arch, each.optimiser, each.learning_rate, each.epochs)
        for name, each in recipes.items()
        if name != "crc-starter"
    } == {
        "lymph-node": ("googlenet", "adam", 1e-5, 100),
        "colorectal-paper": ("vgg19", "sgd", 1e-3, 25),
    }


def test_flags_win_over_the_recipe_and_set_wins_over_flags():
    settings = gather_settings("lymph-node", {"arch": "vgg16", "epochs": 2}, ["epochs=3"])
    assert (settings["arch"], settings["epochs"], settings["optimiser"]) == ("vgg16", 3, "adam")
