import numpy as np
import pytest

from slidescout.models import PluginHost, model_folder
from slidescout.patchsets.opening import open_patch_set
from slidescout.registry import Registry
from slidescout.training.settings import gather_settings
from slidescout_contracts import ModelCard


def starter(precision):
    return PluginHost(Registry.installed(), "cpu", precision).load_model("crc-starter")


def test_the_starter_is_at_most_25_mb():
    assert sum(path.stat().st_size for path in model_folder("crc-starter").iterdir()) <= 25e6


def test_the_shipped_recipe_is_the_one_that_the_starter_was_trained_with():
    card = ModelCard.read(model_folder("crc-starter"))
    recipe = gather_settings("crc-starter", {})
    shared = recipe.keys() & card.training.keys()
    assert {"arch", "epochs", "learning_rate", "stain"} <= shared
    assert {key: card.training[key] for key in shared} == {key: recipe[key] for key in shared}
    assert card.roles == {"tumour": ["tumor"], "stroma": ["stroma", "complex"]}


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_blank_glass_of_any_tint_is_empty(precision):
    tints = [(255, 255, 255), (243, 243, 243), (215, 215, 215), (250, 232, 240), (232, 236, 252)]
    tints += [(250, 246, 225), (228, 243, 230)]
    flat = np.broadcast_to(np.array(tints)[:, None, None], (len(tints), 150, 150, 3))
    noisy = flat + np.random.default_rng(0).normal(0, 2, flat.shape)
    model = starter(precision)
    called = model.predict(np.concatenate([flat, noisy]).clip(0, 255).astype(np.uint8))
    assert {model.card.classes[each] for each in called.argmax(axis=1)} == {"empty"}


@pytest.mark.slow
def test_the_shipped_graph_scores_what_its_card_says_and_beats_an_untuned_resnet(data):
    tiles = open_patch_set(data / "kather2016")
    held_out = np.flatnonzero(np.isin(tiles.groups, ["slide07", "slide09", "slide10"]))
    model = starter("fp32")
    accuracy = np.mean(model.predict(tiles.read(held_out)).argmax(axis=1) == tiles.labels[held_out])
    assert accuracy == pytest.approx(model.card.scores["held_out"]["accuracy"], abs=0.001)
    assert accuracy > 0.811
