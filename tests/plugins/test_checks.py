import pytest

from slidescout.registry import Registry
from slidescout_contracts import PluginError
from slidescout_contracts.checks import (
    check_aggregator,
    check_classifier,
    check_metric,
    check_sampler,
)
from tests.plugins.faulty import AGGREGATORS, CLASSIFIERS, METRICS, SAMPLERS
from tests.support.models import edit_card
from tests.support.painted import painted_model

BUILT_IN = Registry.installed(only_built_in=True)
CHECKS = {"sampler": check_sampler, "aggregator": check_aggregator, "metric": check_metric}


@pytest.mark.parametrize(
    ("kind", "name"), [(kind, name) for kind in CHECKS for name in BUILT_IN.names(kind)]
)
def test_every_built_in_keeps_its_contract(kind, name):
    CHECKS[kind](BUILT_IN.plugin(kind, name))


@pytest.mark.parametrize(
    ("kind", "name", "options"),
    [
        ("sampler", "grid", {"stride": 0.5}),
        ("sampler", "grid", {"stride": 2}),
        ("sampler", "attention", {"resampling_rounds": 2}),
        ("sampler", "scout", {"budget": 300}),
        ("aggregator", "tsr", {"points": True}),
    ],
)
def test_built_ins_keep_it_with_other_options(kind, name, options):
    CHECKS[kind](BUILT_IN.plugin(kind, name), options)


@pytest.mark.parametrize("name", BUILT_IN.names("classifier"))
def test_every_built_in_classifier_keeps_its_contract(name, tmp_path):
    model = painted_model(tmp_path / "model")
    if name == "torch":
        network = pytest.importorskip("timm").create_model("test_resnet", num_classes=3)
        pytest.importorskip("safetensors.torch").save_model(network, model / "model.safetensors")
        edit_card(model, architecture={"name": "test_resnet", "mean": [0.5] * 3, "std": [0.2] * 3})
    options = {"second": str(model)} if name == "cascade" else None
    check_classifier(BUILT_IN.plugin("classifier", name), model, options)


@pytest.mark.parametrize(
    ("kind", "name", "words"),
    [
        ("sampler", "OffTheSlide", "off the slide"),
        ("sampler", "EndlessRounds", "did not stop after 1,000 rounds"),
        ("sampler", "EndlessPatches", "did not stop after .* patches"),
        ("sampler", "Unseeded", "same seed"),
        ("sampler", "Biased", "biased weights: its malignant patches"),
        ("sampler", "Gappy", "sets covers_every_tile, and left out"),
        ("sampler", "UndeclaredRole", "KeyError: 'tumour'"),
        ("aggregator", "NanValue", "NaN for values.ratio.mean"),
        ("aggregator", "NeedsTissue", "ZeroDivisionError.*\nIt was given a slide with no tissue"),
        ("aggregator", "Remembers", "keeps state"),
        ("aggregator", "BowTie", "not a valid shape"),
        ("metric", "NanScore", "NaN for numbers.mean"),
        ("metric", "NeedsTumour", "ZeroDivisionError.*\nIt was given only slides with no tumour"),
    ],
)
def test_a_check_names_the_broken_promise(kind, name, words):
    with pytest.raises(PluginError, match=f"The {kind} '{name}' .*{words}"):
        CHECKS[kind]((SAMPLERS | AGGREGATORS | METRICS)[name])


@pytest.mark.parametrize(
    ("name", "words"),
    [("NanProbabilities", "NaN"), ("Logits", "not probabilities"), ("ByPosition", "another batch")],
)
def test_the_classifier_check_names_the_broken_promise(name, words, painted):
    with pytest.raises(PluginError, match=f"The classifier '{name}' .*{words}"):
        check_classifier(CLASSIFIERS[name], painted.model)
