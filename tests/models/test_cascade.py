import json

import numpy as np
import pytest

from slidescout.models import PluginHost
from slidescout.registry import Registry
from slidescout_contracts import ModelError
from slidescout_plugins.classifiers.cascade import Cascade, CascadeOptions
from tests.support.models import colour_model, edit_card
from tests.support.slides import write_slide

TUMOUR, MUCOSA, STROMA = (120, 60, 150), (150, 60, 150), (230, 150, 190)
ROLES = {"tumour": ["tumor"], "stroma": ["stroma"]}


@pytest.fixture
def first(tmp_path):
    """It knows no mucosa, and calls it tumour."""
    return colour_model(tmp_path / "first", {"stroma": STROMA, "tumor": TUMOUR}, ROLES)


@pytest.fixture
def second(tmp_path):
    return colour_model(tmp_path / "second", {"tum": TUMOUR, "norm": MUCOSA}, {"tumour": ["tum"]})


def load(folder, *classifier):
    return PluginHost(Registry.installed(), "cpu").load_model(str(folder), *classifier)


def cascade(first, second, **options):
    return load(first, "cascade", {"second": str(second), **options})


def patches(*colours):
    return np.tile(np.array(colours, np.uint8).reshape(-1, 1, 1, 3), (1, 32, 32, 1))


def calls(model, *colours):
    return [model.card.classes[each] for each in model.predict(patches(*colours)).argmax(axis=1)]


def test_rejected_tumour_calls_form_a_class_outside_the_tumour_role(first, second):
    model = cascade(first, second)
    assert calls(load(first), TUMOUR, MUCOSA, STROMA) == ["tumor", "tumor", "stroma"]
    assert calls(model, TUMOUR, MUCOSA, STROMA) == ["tumor", "normal_epithelium", "stroma"]
    assert model.card.roles == ROLES
    assert model.predict(patches(TUMOUR, MUCOSA, STROMA)).sum(axis=1) == pytest.approx(1)


def test_the_second_model_sees_only_tumour_calls(first, second):
    inner, shown = load(second), []

    class Watched:
        card, runtime = inner.card, inner.runtime

        def predict(self, batch):
            shown.append([tuple(colour) for colour in batch[:, 0, 0].tolist()])
            return inner.predict(batch)

    model = Cascade(load(first), Watched(), CascadeOptions())
    model.predict(patches(STROMA, MUCOSA, STROMA, TUMOUR))
    model.predict(patches(STROMA))
    assert model.predict(patches()).shape == (0, 3)
    assert shown == [[MUCOSA, TUMOUR]]


def test_a_narrowly_accepted_call_keeps_its_probabilities(first, second):
    barely_tumour = patches((134, 60, 150))
    assert 0.5 < load(second).predict(barely_tumour)[0, 0] < 0.7
    kept = cascade(first, second).predict(barely_tumour)
    assert kept.tolist() == [[*load(first).predict(barely_tumour)[0].tolist(), 0]]
    assert cascade(first, second, threshold=0.7).predict(barely_tumour).argmax() == 2


def test_every_class_of_the_tumour_role_is_checked(tmp_path, second):
    colours = {"a": TUMOUR, "stroma": STROMA, "b": (140, 60, 150)}
    model = cascade(colour_model(tmp_path / "two", colours, {"tumour": ["a", "b"]}), second)
    assert model.predict(patches((140, 60, 150)))[0] == pytest.approx([0, 0, 0, 1], abs=1e-6)


def test_the_card_and_digest_account_for_both_stages(tmp_path, first, second):
    edit_card(second, limits=["One scanner."])
    model = cascade(first, second)
    other = colour_model(tmp_path / "other", {"tum": TUMOUR, "norm": STROMA}, {"tumour": ["tum"]})
    digests = [load(each).runtime.digest for each in (first, second)]
    assert model.runtime.digest not in [*digests, cascade(first, other).runtime.digest]
    assert [stage["digest"] for stage in model.card.model_dump()["stages"]] == digests
    assert model.card.limits == ["Second stage: One scanner."]


@pytest.mark.parametrize("geometry", [{"patch_px": 48}, {"mpp": 0.25}])
def test_a_second_model_for_other_patches_is_refused(tmp_path, first, geometry):
    other = colour_model(tmp_path / "other", {"tumor": TUMOUR, "stroma": STROMA}, ROLES, **geometry)
    with pytest.raises(ModelError, match=r"other: takes .* first stage takes 32 px at 0\.5"):
        cascade(first, other)


@pytest.mark.parametrize("roles", [{}, {"tumour": ["tum", "norm"]}])
def test_a_second_model_that_cannot_tell_tumour_apart_is_refused(first, second, roles):
    edit_card(second, roles=roles)
    with pytest.raises(ModelError, match="second: each stage of a cascade needs the role"):
        cascade(first, second)


def test_the_new_class_may_not_take_an_old_name(first, second):
    with pytest.raises(ModelError, match="already has a class 'stroma'"):
        cascade(first, second, rejected_class="stroma")


def test_without_a_second_model_the_first_runs_alone_and_says_so(first):
    model = load(first, "cascade")
    assert calls(model, MUCOSA) == ["tumor"]
    assert "classifier.second" in model.runtime.notes[-1]


def test_the_papers_recipe_has_no_weights(cli, tmp_path):
    refused = cli("run", tmp_path, "--out", tmp_path / "out", "--config", "colorectal-paper")
    assert (refused.status, "--model" in refused.err) == (2, True)


def test_the_papers_recipe_keeps_mucosa_out_of_the_roi(cli, tmp_path, first, second):
    for model in (first, second):
        edit_card(model, mpp=4)
    image = np.full((640, 1280, 3), STROMA, np.uint8)
    image[:, :384], image[:, 896:] = TUMOUR, MUCOSA
    slide = write_slide(tmp_path / "slide.tiff", image, mpp=4)

    def run(name, *more):
        common = "--config", "colorectal-paper", "--model", first, "--mpp", 4
        finished = cli("run", slide, "--out", tmp_path / name, *common, *more)
        assert finished.status == 0, finished.err
        return json.loads((tmp_path / name / "slide" / "result.json").read_text())

    assert run("alone")["results"]["roi"]["regions"] == 2
    record = run("both", "--set", f"classifier.second={second}")
    assert record["results"]["roi"]["area_mm2"] == pytest.approx(640 * 384 * 0.004**2, rel=0.1)
    assert {"round_0.png", "round_1.png"} <= set(record["files"])
    folder = tmp_path / "both" / "slide"
    assert "prob_normal_epithelium" in (folder / "patches.csv").read_text()
    assert "After round 0 (survey)" in (folder / "report.html").read_text()
